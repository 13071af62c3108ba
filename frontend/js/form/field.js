// What surrounds every control: its label, a line of help and its error.
import { html, useId } from "../lib/preact.js";
import { useField, useScope } from "./scope.js";
import { inPercent, LABELS, plain } from "./wording.js";

/** `children` is given the attributes that tie the control to its label and messages. */
export function Labelled({ label, help, error, wide, children }) {
  const id = useId();
  const control = { id, "aria-describedby": `${id}-notes`, "aria-invalid": Boolean(error) };
  return html`
    <div class="field ${wide ? "wide" : ""}">
      <label for=${id}>${label}</label>
      ${children(control)}
      <div id="${id}-notes">
        ${error && html`<p class="error">${error}</p>`}
        ${help && html`<p class="help">${help}</p>`}
      </div>
    </div>
  `;
}

/**
 * Makes a spec's field of a control, which is given `{value, set, schema, control}` and the
 * field's other properties. The help is the schema's description unless the form has its own.
 */
export function field(Control) {
  return function Field({ name, label = LABELS[name], help, required, wide, ...rest }) {
    const { error: fault, ...bound } = useField(name, { label, required });
    const error = rest.unit?.startsWith("%") ? fault && inPercent(fault) : fault;
    return html`
      <${Labelled}
        label=${label}
        help=${help ?? bound.schema.description}
        error=${error}
        wide=${wide}
      >
        ${(control) => html`<${Control} ...${bound} ...${rest} control=${control} />`}
      <//>
    `;
  };
}

/** What to call a dataset or a job, which is no part of its spec. */
export function OptionalName({ label, usual, value, set }) {
  const input = (control) => html`
    <input
      ...${control}
      maxlength="200"
      placeholder=${usual}
      value=${value}
      onInput=${({ target }) => set(target.value)}
    />
  `;
  return html`<${Labelled} label="${label} (optional)">${input}<//>`;
}

/** An error that belongs to several controls. It takes the focus when the form is refused. */
export function GroupError({ error }) {
  return error && html`<p class="error" tabindex="-1" data-invalid>${error}</p>`;
}

/** The errors of the current scope as a whole. */
export function ScopeError() {
  const fault = useScope().errors.find((each) => !each.field);
  return html`<${GroupError} error=${fault && plain(fault.message)} />`;
}

/** Fields side by side, as far as they fit. */
export const Row = ({ children }) => html`<div class="fields">${children}</div>`;
