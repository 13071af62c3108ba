// The panel beside a form: what the design implies, what is still wrong, and the button.
import { plain } from "../form/wording.js";
import { capital, percent, roughly, whole } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { Failure } from "../ui/notice.js";

const OUTLOOK = {
  patients: ["Patients", whole],
  events: ["Events", whole],
  events_per_100: ["Expected events per 100 patients", whole],
  markers: ["Markers", whole],
  features: ["Genes", whole],
};

function Outlook({ check: { outlook, estimate, spec } }) {
  const lines = Object.entries(OUTLOOK)
    .filter(([key]) => key in outlook)
    .map(([key, [label, show]]) => [label, show(outlook[key])]);
  if (spec.sizes) {
    lines[0][0] = `Expected events among ${whole(spec.sizes.at(-1))} patients`;
    lines.push(["Share with an event", percent(outlook.event_share)]);
  }
  lines.push(["Time to run", capital(roughly(estimate))]);
  return html`
    <dl>
      ${lines.map(
        ([label, text]) => html`
          <div>
            <dt>${label}</dt>
            <dd>${text}</dd>
          </div>
        `,
      )}
    </dl>
  `;
}

/** `missing` are the labels of empty fields, and `check` is the server's dry run. */
export function Launch({ label, missing, check, submit, children }) {
  const list = (items) => html`
    <ul>
      ${items.map((item) => html`<li>${item}</li>`)}
    </ul>
  `;
  let state = html`<p class="muted">Checking…</p>`;
  if (missing.length)
    state = html`
      <p class="muted">Still needed:</p>
      ${list(missing)}
    `;
  else if (check.error) state = html`<p class="error">${check.error.message}</p>`;
  else if (check.data?.ok) state = html`<${Outlook} check=${check.data} />`;
  else if (check.data) {
    state = html`
      <div class="error">${list(check.data.errors.map(({ message }) => plain(message)))}</div>
    `;
  }
  return html`
    <aside class="card launch" aria-label="Before you run">
      <h2>Before you run</h2>
      <div class="state" role="status">${state}</div>
      ${children}
      <${Failure} error=${submit.error} />
      <button type="button" class="primary" aria-busy=${submit.busy} onClick=${() => submit.run()}>
        ${label}
      </button>
    </aside>
  `;
}
