// Every marker of a job. The server searches, sorts and pages, so a genome is as quick as a few.
import { html } from "../lib/preact.js";
import { Pending } from "../ui/notice.js";
import { PAGE_SIZE, Pager, Search, Table, useListing } from "../ui/table.js";

const SORT_KEYS = {
  Marker: "marker",
  Cohort: "cohort",
  Cut: "cut",
  HR: "hr",
  "Adjusted HR": "hr",
  p: "p",
  q: "q",
};

export function ScanTable({ base, total }) {
  const listing = useListing(`${base}/markers/table`);
  return html`
    ${
      total > PAGE_SIZE &&
      html`<div class="toolbar"><${Search} listing=${listing} label="Search markers" /></div>`
    }
    ${
      listing.data
        ? html`<${Rows} base=${base} listing=${listing} />`
        : html`<${Pending} of=${listing} />`
    }
  `;
}

function Rows({ base, listing }) {
  const { table, rows } = listing.data;
  const { sort = "p", descending = false } = listing.query;
  if (!rows.length) return html`<p class="empty" role="status">No marker has such a name.</p>`;
  function sortable(column) {
    const key = SORT_KEYS[column.label.replace(" (95% CI)", "")];
    if (!key) return column;
    const onClick = () => listing.change({ sort: key, descending: key === sort && !descending });
    return {
      ...column,
      label: html`<button type="button" class="sort" onClick=${onClick}>${column.label}</button>`,
      sorted: key === sort ? (descending ? "descending" : "ascending") : undefined,
    };
  }
  const linked = ([name, ...cells], i) => [
    html`<a href="#${base}/markers/${rows[i]}">${name}</a>`,
    ...cells,
  ];
  return html`
    <${Table}
      label=${table.title}
      columns=${table.columns.map(sortable)}
      rows=${table.rows.map(linked)}
    />
    <${Pager} listing=${listing} />
  `;
}
