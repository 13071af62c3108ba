// Fields that are chosen from a few options.
import { html, useId, useRef, useState } from "../lib/preact.js";
import { field, GroupError } from "./field.js";
import { useField, useScope } from "./scope.js";

/** `options` are [value, label] pairs. `none` labels the choice of no value. */
export function Select({ options, none, value, set, control }) {
  const all = none === undefined ? [...options] : [[undefined, none], ...options];
  // A spec that a script sent may hold what is not on offer, and what is sent must be seen.
  if (value != null && !all.some(([each]) => each === value)) all.push([value, String(value)]);
  const chosen = all.findIndex(([each]) => each === (value ?? undefined));
  return html`
    <select ...${control} value=${chosen} onChange=${({ target }) => set(all[target.value][0])}>
      ${all.map(([, label], i) => html`<option value=${i}>${label}</option>`)}
    </select>
  `;
}

export const asOptions = (names) => names.map((name) => [name, name]);

export const SelectField = field(
  ({ schema, value = schema.default, ...rest }) => html`<${Select} value=${value} ...${rest} />`,
);

export function Tick({ label, help, checked, set, ...rest }) {
  const id = useId();
  return html`
    <div class="tick">
      <input
        type="checkbox"
        id=${id}
        aria-describedby=${help && `${id}-help`}
        checked=${checked}
        onChange=${(event) => set(event.target.checked)}
        ...${rest}
      />
      <label for=${id}>${label}</label>
      ${help && html`<p class="help" id="${id}-help">${help}</p>`}
    </div>
  `;
}

export function TickField({ name, label, help, fallback }) {
  const { value, schema, error, set } = useField(name);
  return html`
    <div class="wide">
      <${Tick}
        label=${label}
        help=${help ?? schema.description}
        checked=${value ?? fallback ?? schema.default}
        set=${set}
      />
      <${GroupError} error=${error} />
    </div>
  `;
}

/** A tick for each of `levels` (`{value, count}`). */
export function Levels({ legend, levels, ticked, set, children }) {
  const toggle = (value, on) => set(on ? [...ticked, value] : ticked.filter((v) => v !== value));
  return html`
    <fieldset>
      <legend>${legend}</legend>
      <div class="ticks">
        ${levels.map(
          ({ value, count }) => html`
            <${Tick}
              key=${value}
              label=${html`
                ${value}
                <span class="muted">${count && ` (${count})`}</span>
              `}
              checked=${ticked.includes(value)}
              set=${(on) => toggle(value, on)}
            />
          `,
        )}
      </div>
      ${children}
    </fieldset>
  `;
}

/**
 * Alternative ways to give something. Each option has a `label`, the spec `fields` that belong to
 * it with their first values, and a `body`. The one shown first is the first that `holds`, which
 * by default means that one of its fields is set. Going back to an option restores its values.
 */
export function OneOf({ legend, options }) {
  const { value, patch } = useScope();
  const holds = (option) =>
    option.holds ?? Object.keys(option.fields).some((k) => value[k] != null);
  const [label, setLabel] = useState((options.find(holds) ?? options[0]).label);
  const current = options.find((option) => option.label === label) ?? options[0];
  const left = useRef({});
  const group = useId();
  function choose(next) {
    const each = (pick) => Object.fromEntries(Object.keys(current.fields).map((k) => [k, pick(k)]));
    left.current[current.label] = each((key) => value[key]);
    patch({ ...each(() => undefined), ...(left.current[next.label] ?? next.fields) });
    setLabel(next.label);
  }
  return html`
    <fieldset>
      <legend>${legend}</legend>
      <div class="options">
        ${options.map(
          (option) => html`
            <label key=${option.label}>
              <input
                type="radio"
                name=${group}
                checked=${option === current}
                onChange=${() => choose(option)}
              />
              ${option.label}
            </label>
          `,
        )}
      </div>
    </fieldset>
    ${current.body && html`<div class="stack" key=${current.label}>${current.body}</div>`}
  `;
}
