// The panel beside a form: what the design implies, what is still wrong, and the button.
import { plain } from "../form/wording.js";
import { capital, percent, roughly, whole } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { Bullets } from "../ui/lists.js";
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
  const line = ([label, text]) => html`<div><dt>${label}</dt><dd>${text}</dd></div>`;
  return html`<dl>${lines.map(line)}</dl>`;
}

function State({ missing, check: { data, error } }) {
  if (missing.length)
    return html`<p class="muted">Still needed:</p><${Bullets} items=${missing} />`;
  if (error) return html`<p class="error">${error.message}</p>`;
  if (!data) return html`<p class="muted">Checking…</p>`;
  if (data.ok) return html`<${Outlook} check=${data} />`;
  return html`<${Bullets} class="error" items=${data.errors.map(({ message }) => plain(message))} />`;
}

/** `missing` are the labels of empty fields, and `check` is the server's dry run. */
export function Launch({ label, missing, check, submit, children }) {
  return html`
    <aside class="card launch" aria-label="Before you run">
      <h2>Before you run</h2>
      <div class="state" role="status"><${State} missing=${missing} check=${check} /></div>
      ${children}
      <${Failure} error=${submit.error} />
      <button type="button" class="primary" aria-busy=${submit.busy} onClick=${() => submit.run()}>
        ${label}
      </button>
    </aside>
  `;
}
