// A search box over a dataset's features. The server searches, so their number does not matter.
import { withQuery } from "../lib/api.js";
import { whole } from "../lib/format.js";
import { useApi } from "../lib/hooks.js";
import { html, useEffect, useState } from "../lib/preact.js";
import { GroupError } from "./field.js";
import { splitNames } from "./files.js";
import { useRequired } from "./scope.js";

const SHOWN = 8;
const UNPICKED = "This is not added yet: pick it with Enter, or clear the box.";

/**
 * Calls `add(names)` with the gene picked, or with a pasted list; with no `dataset`, as typed.
 * `columns` come before the features, and alone until something is typed; `extra` come after.
 */
export function GeneSearch({ dataset, columns = [], extra = [], add, control }) {
  const [text, setText] = useState("");
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(0);
  const [entered, setEntered] = useState(false);
  const list = `${control.id}-list`;
  const query = { q: text.trim(), limit: SHOWN };
  const found = useApi(dataset && open && withQuery(`/datasets/${dataset}/features`, query));
  const holds = (name) => name.toLowerCase().includes(query.q.toLowerCase());
  const genes = query.q || !columns.length ? found.data : undefined;
  const all = [
    ...columns.filter(holds),
    ...(genes ? [...genes.items, ...extra.filter(holds)] : []),
  ];
  // Enter takes the first, which must be the very name if it was typed in full.
  const exact = all.filter((name) => name.toLowerCase() === query.q.toLowerCase());
  const names = open
    ? [...new Set([...exact.filter((name) => name === query.q), ...exact, ...all])]
    : [];

  // A name that is typed but not picked looks chosen, and must not be left out in silence.
  const unpicked = useRequired(
    Boolean(query.q) && !open,
    `Pick “${query.q}”, or clear it`,
    UNPICKED,
  );

  function pick(picked) {
    add(picked);
    setText("");
    setOpen(false);
  }
  // Enter waits for the answer to what was typed, so that it never takes an older suggestion.
  useEffect(() => {
    if (!entered || (open && !found.fresh)) return;
    setEntered(false);
    if (names[active]) pick([names[active]]);
  }, [entered, found.fresh]);

  useEffect(() => {
    document.getElementById(`${list}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);

  function onKeyDown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      setActive(open && names.length ? (active + step + names.length) % names.length : 0);
      setOpen(true);
    } else if (event.key === "Escape") setOpen(false);
    else if (event.key !== "Enter") return;
    else if (dataset) {
      setEntered(open || Boolean(query.q));
      setOpen(true);
    } else pick(splitNames(text));
    event.preventDefault();
  }
  function onInput({ target }) {
    setText(target.value);
    setActive(0);
    setOpen(true);
  }
  function onPaste(event) {
    const pasted = splitNames(event.clipboardData.getData("text"));
    if (pasted.length < 2) return;
    event.preventDefault();
    pick(pasted);
  }

  const hint = columns.length ? "Choose a column…" : "Search by name, or paste a list";
  const option = (name, i) => html`
    <li role="option" id="${list}-${i}" aria-selected=${i === active} onClick=${() => pick([name])}>
      ${name}
    </li>
  `;
  return html`
    <div class="search">
      <input
        ...${control}
        role="combobox"
        autocomplete="off"
        spellcheck=${false}
        maxlength="200"
        placeholder=${dataset ? hint : "Type a name, then Enter"}
        aria-autocomplete="list"
        aria-controls=${list}
        aria-expanded=${names.length > 0}
        aria-activedescendant=${names[active] && `${list}-${active}`}
        value=${text}
        onClick=${() => setOpen(true)}
        onBlur=${() => setOpen(false)}
        ...${{ onInput, onKeyDown, onPaste }}
      />
      <div
        class="suggestions"
        hidden=${!names.length && !genes && !found.error}
        onMouseDown=${(event) => event.preventDefault()}
      >
        <ul role="listbox" id=${list} aria-label="Matching names">
          ${names.map(option)}
        </ul>
        <p role="status">${found.error?.message ?? (genes && tally(genes, names))}</p>
      </div>
    </div>
    <${GroupError} error=${unpicked} />
  `;
}

function tally({ items, total }, names) {
  if (!names.length) return "Nothing has such a name.";
  return total > items.length ? `${whole(total - items.length)} more: keep typing` : "";
}
