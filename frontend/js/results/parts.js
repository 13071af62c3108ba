// The pieces of a View. Every word and figure in them comes from the server.
import { API, withQuery } from "../lib/api.js";
import { whole } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { Drawing } from "../ui/drawing.js";
import { Card } from "../ui/page.js";
import { Table } from "../ui/table.js";

/** Text in which a line never breaks inside "p = 0.05" or "95% CI". */
export const unbroken = (text) =>
  text
    .split(/(\b[pq] [=<≤] \S+|95% CI)/)
    .map((part, i) => (i % 2 ? html`<span class="unbroken">${part}</span>` : part));

export function Answer({ view }) {
  const fact = ({ label, value, note, role }) => html`
    <div class=${role}>
      <dt>${label}</dt>
      <dd class="value">${value}</dd>
      ${note && html`<dd>${note}</dd>`}
    </div>
  `;
  return html`
    <section class="card answer ${view.verdict}">
      <p class="headline">${unbroken(view.headline)}</p>
      ${view.facts.length > 0 && html`<dl class="facts">${view.facts.map(fact)}</dl>`}
    </section>
  `;
}

function Downloads({ title, path, forms }) {
  const one = (form) => html`
    <a
      class="button small"
      href="${API}${path}.${form}?download=true"
      download
      aria-label="${form.toUpperCase()} of ${title}"
    >
      ${form.toUpperCase()}
    </a>
  `;
  return forms.map(one);
}

/** `base` is the path of the job or the marker, and `revision` tells one partial result from the next. */
export function FigureCard({ figure: { key, title, caption }, base, revision }) {
  const path = `${base}/figures/${key}`;
  return html`
    <${Card}
      title=${title}
      actions=${html`<${Downloads} title=${title} path=${path} forms=${["svg", "pdf", "png"]} />`}
    >
      <figure>
        <${Drawing} src=${API + withQuery(`${path}.svg`, { v: revision })} alt=${title} />
        <figcaption>${caption}</figcaption>
      </figure>
    <//>
  `;
}

/** Children take the place of the table's first rows. */
export function TableCard({ table, base, children }) {
  const { key, title, caption, columns, rows, total_rows, highlight } = table;
  const downloads = html`
    <${Downloads} title=${title} path="${base}/tables/${key}" forms=${["csv", "xlsx"]} />
  `;
  const more = `The first ${rows.length} of ${whole(total_rows)} rows. The downloads hold them all.`;
  return html`
    <${Card} title=${title} lead=${caption} actions=${downloads}>
      ${
        children ||
        html`
          <${Table} label=${title} ...${{ columns, rows, highlight }} />
          ${total_rows > rows.length && html`<p class="help">${more}</p>`}
        `
      }
    <//>
  `;
}
