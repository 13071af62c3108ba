// What goes into a manuscript, and what repeats the run.
import { html } from "../lib/preact.js";
import { Copy } from "../ui/buttons.js";
import { Bullets, Pairs } from "../ui/lists.js";
import { Card, Folded } from "../ui/page.js";

export function Methods({ view: { methods, references, provenance } }) {
  const text = [methods, references.join("\n")].join("\n\n");
  return html`
    <${Card}
      title="Methods"
      lead="Written from this run's settings, for a grant or a manuscript."
      actions=${html`<${Copy} text=${text} label="Copy the methods" />`}
    >
      <p class="prose">${methods}</p>
      <${Bullets} class="references" items=${references} />
      ${provenance && html`<${Repeat} provenance=${provenance} />`}
    <//>
  `;
}

function Repeat({ provenance: { version, seed, checksum, spec, command } }) {
  const json = JSON.stringify(spec, null, 2);
  const code = (value) => value !== null && html`<code>${value}</code>`;
  const lines = {
    Version: code(version),
    Seed: code(seed),
    "Data checksum": code(checksum),
    Command: code(command),
  };
  return html`
    <${Folded} title="Repeat this run">
      <${Pairs} of=${lines} />
      <pre role="group" tabindex="0" aria-label="spec.json">${json}</pre>
      <div class="actions"><${Copy} text=${json} label="Copy spec.json" /></div>
    <//>
  `;
}
