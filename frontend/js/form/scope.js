// A form's state is the spec itself. A scope is one object or list within it, with its schema
// and its errors.
import { createContext, html, useContext, useId, useLayoutEffect } from "../lib/preact.js";
import { schemaOf } from "./schema.js";
import { plain } from "./wording.js";

const Context = createContext();

/** A copy with these changes, in which undefined removes a field. */
function changed(old, changes) {
  if (Array.isArray(old)) return Object.assign([...old], changes);
  const entries = Object.entries({ ...old, ...changes });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** The outermost scope. `onMissing(id, label)` hears of each required field that is empty. */
export function Form({ children, ...scope }) {
  return html`<${Context.Provider} value=${scope}>${children}<//>`;
}

export function useScope() {
  const scope = useContext(Context);
  const patch = (changes) => scope.update((old) => changed(old, changes));
  return { ...scope, value: scope.value ?? {}, patch };
}

const own = (value, name) => (Object.hasOwn(value, name) ? value[name] : undefined);

function errorsWithin(errors, name) {
  return errors
    .filter(({ field }) => `${field}.`.startsWith(`${name}.`))
    .map(({ field, message }) => ({ field: field.slice(`${name}.`.length), message }));
}

export function Scope({ name, children }) {
  const outer = useScope();
  const inner = {
    ...outer,
    value: own(outer.value, name),
    schema: schemaOf(outer.schema, name),
    errors: errorsWithin(outer.errors, name),
    update: (edit) => outer.update((old) => changed(old, { [name]: edit(own(old ?? {}, name)) })),
  };
  return html`<${Context.Provider} value=${inner}>${children}<//>`;
}

const isEmpty = (value) =>
  (value ?? "") === "" || (typeof value === "object" && !Object.keys(value).length);

/** Hold the form back while `missing`, and return what to say once the user has tried to go on. */
export function useRequired(missing, label, message = "This is needed.") {
  const { onMissing, attempted } = useScope();
  const id = useId();
  useLayoutEffect(() => {
    if (!missing) return;
    onMissing(id, label);
    return () => onMissing(id, undefined);
  }, [missing, label]);
  return missing && attempted ? message : undefined;
}

/** One field of the current scope. */
export function useField(name, { label, required } = {}) {
  const scope = useScope();
  const value = own(scope.value, name);
  const needed = useRequired(Boolean(required) && isEmpty(value), label);
  const fault = errorsWithin(scope.errors, name)[0];
  return {
    value,
    schema: schemaOf(scope.schema, name),
    error: needed ?? (fault && plain(fault.message)),
    set: (next) => scope.patch({ [name]: next }),
  };
}
