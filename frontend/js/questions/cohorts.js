// Several cohorts, each in a dataset of its own.
import { DatasetFields } from "../data/section.js";
import { useSummary } from "../data/summary.js";
import { Labelled } from "../form/field.js";
import { Remove } from "../form/picked.js";
import { Scope, useField, useScope } from "../form/scope.js";
import { html, useState } from "../lib/preact.js";

export function Cohorts() {
  const { value = {}, set } = useField("datasets");
  const entries = Object.entries(value);
  const isFree = (name) => !Object.hasOwn(value, name);
  function add() {
    let number = entries.length + 1;
    while (!isFree(`Cohort ${number}`)) number += 1;
    set({ ...value, [`Cohort ${number}`]: {} });
  }
  const cohort = ([name], i) => {
    const rename = (next) => set(Object.fromEntries(entries.with(i, [next, value[name]])));
    const remove = () => set(Object.fromEntries(entries.toSpliced(i, 1)));
    return html`
      <${Scope} name=${name}>
        <${Cohort} ...${{ name, isFree, rename }} remove=${entries.length > 2 && remove} />
      <//>
    `;
  };
  return html`
    <${Scope} name="datasets">${entries.map(cohort)}<//>
    <div><button type="button" onClick=${add}>Add a cohort</button></div>
  `;
}

function Cohort({ name, isFree, rename, remove }) {
  const summary = useSummary(useScope().value);
  const [error, setError] = useState();
  function onChange({ target }) {
    const next = target.value.trim();
    const usable = next === name || (next && isFree(next));
    setError(
      usable ? undefined : "Each cohort needs a name of its own, so this one keeps its old name.",
    );
    if (usable) rename(next);
  }
  return html`
    <fieldset class="inset">
      <legend>${name}</legend>
      ${remove && html`<${Remove} what=${name} onClick=${remove} />`}
      <${Labelled} label="Name in the results" error=${error}>
        ${(control) => html`
          <input ...${control} key=${name} defaultValue=${name} onChange=${onChange} />
        `}
      <//>
      <${DatasetFields} summary=${summary} />
    </fieldset>
  `;
}
