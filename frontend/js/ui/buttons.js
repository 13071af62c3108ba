import { call } from "../lib/api.js";
import { useAction } from "../lib/hooks.js";
import { html, useEffect, useId, useRef, useState } from "../lib/preact.js";
import { go } from "../lib/router.js";
import { Failure } from "./notice.js";

/** A button that does `work`, and says why if that fails. */
export function Action({ work, children, ...rest }) {
  const { run, busy, error } = useAction(work);
  return html`
    <button type="button" aria-busy=${busy} onClick=${() => run()} ...${rest}>${children}</button>
    <${Failure} error=${error} />
  `;
}

/** A button that asks first. `work` gets the values of any named inputs among the children. */
export function Ask({ label, look = "quiet", title, confirm = label, danger, work, children }) {
  const [open, setOpen] = useState(false);
  const dialog = { title, confirm, danger, work, children, onClose: () => setOpen(false) };
  return html`
    <button type="button" class=${look} onClick=${() => setOpen(true)}>${label}</button>
    ${open && html`<${Dialog} ...${dialog} />`}
  `;
}

function Dialog({ title, confirm, danger, work, onClose, children }) {
  const dialog = useRef();
  const id = useId();
  const close = () => dialog.current?.close();
  useEffect(() => dialog.current.showModal(), []);
  return html`
    <dialog ref=${dialog} aria-labelledby=${id} onClose=${onClose}>
      <${ShortForm}
        work=${(values) => work(values).then(close)}
        buttons=${html`<button type="button" onClick=${close}>Cancel</button>`}
        submit=${confirm}
        danger=${danger}
      >
        <h2 id=${id}>${title}</h2>
        ${children}
      <//>
    </dialog>
  `;
}

/** A few named inputs and a button. What was typed stays if `work` fails. */
export function ShortForm({ work, submit, danger, buttons, children }) {
  const { run, busy, error } = useAction(async (form) => {
    await work(Object.fromEntries(new FormData(form)));
    form.reset();
  });
  function onSubmit(event) {
    event.preventDefault();
    run(event.target);
  }
  return html`
    <form class="stack" onSubmit=${onSubmit}>
      ${children}
      <${Failure} error=${error} />
      <div class="actions">
        ${buttons}
        <button class=${danger ? "danger" : "primary"} aria-busy=${busy}>${submit}</button>
      </div>
    </form>
  `;
}

/** A labelled input of a `ShortForm`, or a select of `options` ({value: label}). */
export function Entry({ label, help, options, chosen, ...rest }) {
  const id = useId();
  const own = { id, "aria-describedby": help && `${id}-help`, ...rest };
  const option = ([value, text]) => html`
    <option value=${value} defaultSelected=${value === chosen}>${text}</option>
  `;
  return html`
    <div class="field">
      <label for=${id}>${label}</label>
      ${
        options
          ? html`
              <select ...${own}>
                ${Object.entries(options).map(option)}
              </select>
            `
          : html`<input required ...${own} />`
      }
      ${help && html`<p class="help" id="${id}-help">${help}</p>`}
    </div>
  `;
}

/** For the job, dataset or project at `path`. The children say what deleting it would lose. */
export function RenameAndDelete({ what, name, path, onRenamed, children }) {
  const rename = (body) => call("PATCH", path, body).then(onRenamed);
  const remove = () => call("DELETE", path).then(() => go(`/${what}s`));
  return html`
    <${Ask} label="Rename" title="Rename this ${what}" work=${rename}>
      <${Entry} label="Name" name="name" maxlength="200" defaultValue=${name} />
    <//>
    <${Ask} label="Delete" title="Delete this ${what}?" danger work=${remove}><p>${children}</p><//>
  `;
}

export function Copy({ text, label }) {
  const [copied, setCopied] = useState(false);
  // Browsers offer the clipboard only over HTTPS and on loopback.
  if (!navigator.clipboard) return null;
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return html`<${Action} work=${copy} aria-live="polite">${copied ? "Copied" : label}<//>`;
}
