// Fields that name genes.
import { html } from "../lib/preact.js";
import { field, Labelled } from "./field.js";
import { GeneSearch } from "./gene-search.js";
import { Chips, Remove } from "./picked.js";
import { Scope, useField } from "./scope.js";
import { NumberField } from "./typed.js";

/** Some of a dataset's genes, or of its `columns`. */
export const PickField = field(({ value, set, dataset, columns, extra, control }) => {
  const picked = [value ?? []].flat();
  const keep = (names) => set(names.length ? [...new Set(names)] : undefined);
  return html`
    <${GeneSearch}
      ...${{ dataset, columns, extra, control }}
      add=${(names) => keep([...picked, ...names])}
    />
    <${Chips} names=${picked} set=${keep} />
  `;
});

/** Genes, each with a number such as its hazard ratio. */
export function GeneEffects({ name, measure, help, dataset }) {
  const label = "Prognostic genes";
  const { value = {}, error, set } = useField(name, { label, required: true });
  const genes = Object.keys(value);
  const add = (names) => set({ ...value, ...Object.fromEntries(names.map((n) => [n, effect(n)])) });
  const effect = (gene) => (genes.includes(gene) ? value[gene] : "");
  const without = (gene) => Object.fromEntries(Object.entries(value).filter(([g]) => g !== gene));
  // An emptied box keeps its gene, which only the button removes.
  const line = (gene) => html`
    <div class="effect" key=${gene}>
      <${NumberField} name=${gene} label="${measure} of ${gene}" help="" required blank="" />
      <${Remove} what=${gene} onClick=${() => set(without(gene))} />
    </div>
  `;
  return html`
    <${Labelled} label=${label} help=${help} error=${error} wide>
      ${(control) => html`<${GeneSearch} dataset=${dataset} add=${add} control=${control} />`}
    <//>
    ${
      genes.length > 0 &&
      html`<div class="fields"><${Scope} name=${name}>${genes.map(line)}<//></div>`
    }
  `;
}
