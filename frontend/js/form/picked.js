// Fields that hold a list of things, added one at a time.
import { html } from "../lib/preact.js";
import { Scope, useField } from "./scope.js";

export function Remove({ what, onClick }) {
  return html`
    <button type="button" class="remove" aria-label="Remove ${what}" onClick=${onClick}>×</button>
  `;
}

export function Chips({ names, set }) {
  if (!names.length) return null;
  const chip = (name) => html`
    <li key=${name}>
      ${name}
      <${Remove} what=${name} onClick=${() => set(names.filter((each) => each !== name))} />
    </li>
  `;
  return html`
    <ul class="chips">
      ${names.map(chip)}
    </ul>
  `;
}

/** A list of objects, each starting as `initial` and edited by the children in its own scope. */
export function Repeated({ name, noun, initial, children }) {
  const { value = [], set } = useField(name);
  const item = (_, i) => html`
    <fieldset class="inset">
      <legend>Another ${noun} (${i + 1})</legend>
      <${Remove} what="${noun} ${i + 1}" onClick=${() => set(value.filter((_, j) => j !== i))} />
      <${Scope} name=${i}>${children}<//>
    </fieldset>
  `;
  return html`
    <${Scope} name=${name}>${value.map(item)}<//>
    <div>
      <button type="button" onClick=${() => set([...value, initial])}>Add a ${noun}</button>
    </div>
  `;
}
