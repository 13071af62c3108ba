// Fields whose value comes from a small file, read in the browser.
import { count } from "../lib/format.js";
import { html, useState } from "../lib/preact.js";
import { field } from "./field.js";
import { Remove } from "./picked.js";

/** `parse` turns the text into the value, or throws; `describe` says what is held. */
export const FileField = field(({ value, set, control, parse = String, describe }) => {
  const [fault, setFault] = useState();
  async function read({ target }) {
    const [file] = target.files;
    if (!file) return;
    try {
      // Unlike File.text, a FileReader heeds the byte-order mark of Excel's "Unicode text".
      const reader = new FileReader();
      reader.readAsText(file);
      await new Promise((resolve) => (reader.onloadend = resolve));
      if (reader.error) throw reader.error;
      set(parse(reader.result));
      setFault();
    } catch (error) {
      set(undefined);
      setFault(`${file.name} could not be read. ${error.message}`);
    }
    target.value = "";
  }
  if (value != null) {
    return html`
      <div class="held">
        <output ...${control} tabindex="-1">${describe(value)}</output>
        <${Remove} what="the file" onClick=${() => set(undefined)} />
      </div>
    `;
  }
  return html`
    <input type="file" ...${control} onChange=${read} />
    ${fault && html`<p class="error" role="alert">${fault}</p>`}
  `;
});

/** The names in pasted text. Spaces do not part them, as a name may hold one. */
export const splitNames = (text) => [
  ...new Set(
    text
      .split(/[\n\t,;]/)
      .map((name) => name.trim())
      .filter(Boolean),
  ),
];

/** A pasted list of names. */
export const NamesField = field(({ value = [], set, control }) => {
  const [text, setText] = useState(value.join("\n"));
  function onInput({ target }) {
    setText(target.value);
    set(splitNames(target.value));
  }
  return html`
    <textarea rows="3" ...${control} value=${text} onInput=${onInput} />
    ${value.length > 0 && html`<p class="help">${count(value.length, "name")}</p>`}
  `;
});
