// The event count and the survival curve by which a misread outcome gives itself away.
import { API, withQuery } from "../lib/api.js";
import { count } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { Drawing } from "../ui/drawing.js";

export function OutcomePreview({ id, outcome, choices = {} }) {
  if (!outcome.curve) {
    return html`
      <div class="preview empty">A survival curve appears here once the outcome can be read.</div>
    `;
  }
  const events = count(outcome.events, "event");
  const patients = count(outcome.patients, "patient");
  const query = { choices: JSON.stringify({ ...choices, ...outcome.choice }) };
  return html`
    <div class="preview">
      <p role="status">
        <strong>${events}</strong>
        ${` among ${patients}`}
      </p>
      <${Drawing}
        src=${API + withQuery(`/datasets/${id}/outcome.svg`, query)}
        alt="Kaplan-Meier curve of these patients"
      />
      ${outcome.warnings.map((text) => html`<p class="help">${text}</p>`)}
    </div>
  `;
}
