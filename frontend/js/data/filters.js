// Keeps some of the patients, by the values of clinical columns.
import { asOptions, Levels, Select } from "../form/chosen.js";
import { GroupError, Labelled } from "../form/field.js";
import { useField, useRequired } from "../form/scope.js";
import { html, useState } from "../lib/preact.js";

export function Filters({ summary }) {
  const { value = {}, error, set } = useField("filters");
  const [next, setNext] = useState();
  const columns = summary.column_details.filter(({ levels }) => levels.length > 1);
  const free = columns.filter(({ name }) => !Object.hasOwn(value, name));
  const drop = (name) => set(Object.fromEntries(Object.entries(value).filter(([k]) => k !== name)));
  function add() {
    const column = free.find(({ name }) => name === next);
    if (column) set({ ...value, [next]: column.levels.map((level) => level.value) });
    setNext();
  }
  function filter([name, given]) {
    const kept = [given].flat().map(String);
    // A script may have filtered on a column with too many values to list.
    const levels =
      columns.find((column) => column.name === name)?.levels ?? kept.map((value) => ({ value }));
    return html`
      <${Filter}
        key=${name}
        ...${{ name, levels, kept }}
        set=${(next) => set({ ...value, [name]: next })}
        drop=${() => drop(name)}
      />
    `;
  }
  return html`
    ${Object.entries(value).map(filter)}
    <${GroupError} error=${error} />
    <${Labelled}
      label="Keep only some patients, by"
      help="Such as stage 4S only, or ER-positive only."
    >
      ${(control) => html`
        <div class="with-button">
          <${Select}
            options=${asOptions(free.map(({ name }) => name))}
            none="Choose a column…"
            value=${next}
            set=${setNext}
            control=${control}
          />
          <button type="button" onClick=${add}>Add filter</button>
        </div>
      `}
    <//>
  `;
}

function Filter({ name, levels, kept, set, drop }) {
  const error = useRequired(!kept.length, `Values of ${name} to keep`, "Tick at least one value.");
  return html`
    <${Levels} legend="Keep patients whose ${name} is" levels=${levels} ticked=${kept} set=${set}>
      <${GroupError} error=${error} />
      <button type="button" class="quiet" onClick=${drop}>Remove this filter</button>
    <//>
  `;
}
