import { withQuery } from "../lib/api.js";
import { whole } from "../lib/format.js";
import { useApi, useSettled } from "../lib/hooks.js";
import { useRemembered } from "../lib/memory.js";
import { html } from "../lib/preact.js";
import { Pending } from "./notice.js";

export const PAGE_SIZE = 25;

/** `columns` are `{label, numeric, sorted, minor}`, and `rows` lists of cells. */
export function Table({ label, columns, rows, highlight }) {
  const style = ({ numeric, minor }) => [numeric && "number", minor && "minor"].filter(Boolean);
  const head = (column) => html`
    <th scope="col" class=${style(column).join(" ")} aria-sort=${column.sorted}>${column.label}</th>
  `;
  const cell = (content, i) => html`<td class=${style(columns[i]).join(" ")}>${content}</td>`;
  const line = (row, i) => html`<tr class=${i === highlight && "highlight"}>${row.map(cell)}</tr>`;
  return html`
    <div class="table" role="group" aria-label=${label} tabindex="0">
      <table>
        <thead>
          <tr>${columns.map(head)}</tr>
        </thead>
        <tbody>${rows.map(line)}</tbody>
      </table>
    </div>
  `;
}

/** A table of `items`, whose columns each have a `cell(item)`. */
export function Items({ label, columns, items }) {
  const rows = items.map((item) => columns.map(({ cell }) => cell(item)));
  return html`<${Table} label=${label} columns=${columns} rows=${rows} />`;
}

/** One page of a list in the API, with the user's search, order and place in it. */
export function useListing(path, fixed = {}) {
  const [query, setQuery] = useRemembered(withQuery(path, fixed), { q: "", offset: 0 });
  const q = useSettled(query.q, 80);
  const listing = useApi(withQuery(path, { ...fixed, ...query, q, limit: PAGE_SIZE }));
  return { ...listing, query, change: (changes) => setQuery({ ...query, offset: 0, ...changes }) };
}

export function Search({ listing, label }) {
  const onInput = (event) => listing.change({ q: event.target.value });
  return html`
    <input
      type="search"
      aria-label=${label}
      placeholder=${label}
      maxlength="200"
      value=${listing.query.q}
      onInput=${onInput}
    />
  `;
}

/** A listing as a table with its pager, or what stands in for it. `empty` is for none at all. */
export function Listed({ listing, label, columns, empty }) {
  if (!listing.data) return html`<${Pending} of=${listing} />`;
  if (!listing.data.total) return html`<p class="empty">${empty}</p>`;
  return html`
    <${Items} label=${label} columns=${columns} items=${listing.data.items} />
    <${Pager} listing=${listing} />
  `;
}

export function Pager({ listing: { data, query, change } }) {
  const { offset } = query;
  if (data.total <= PAGE_SIZE && !offset) return null;
  const last = Math.min(offset + PAGE_SIZE, data.total);
  // A disabled button would drop the keyboard's focus on reaching the end.
  const turn = (label, to, possible) => html`
    <button
      type="button"
      aria-disabled=${!possible}
      onClick=${() => possible && change({ offset: to })}
    >
      ${label}
    </button>
  `;
  return html`
    <div class="pager">
      <span role="status">${whole(offset + 1)}–${whole(last)} of ${whole(data.total)}</span>
      ${turn("Previous", offset - PAGE_SIZE, offset > 0)} ${turn("Next", last, last < data.total)}
    </div>
  `;
}
