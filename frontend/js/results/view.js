// A View, in the order in which it is read: the sentence, the figure, then the detail.
import { plain } from "../form/wording.js";
import { html } from "../lib/preact.js";
import { Warnings } from "../ui/notice.js";
import { Card } from "../ui/page.js";
import { Methods } from "./methods.js";
import { Answer, FigureCard, TableCard, unbroken } from "./parts.js";
import { ScanTable } from "./scan.js";

/** `next` are links to what might be done with this result. With `browse`, markers open. */
export function ResultView({ view, base, revision, browse, next = [] }) {
  const figure = (each) => html`
    <${FigureCard} key=${each.key} figure=${each} base=${base} revision=${revision} />
  `;
  const isScan = (each) => browse && each.key === "markers" && each.total_rows > 1;
  const table = (each) => html`
    <${TableCard} key=${each.key} table=${each} base=${base}>
      ${isScan(each) && html`<${ScanTable} base=${base} total=${each.total_rows} />`}
    <//>
  `;
  // A scan's tables are its result, so they come before the lesser figures.
  const early = view.tables.findIndex(isScan) + 1;
  const [main, ...others] = view.figures;
  if (view.partial)
    return html`<div class="detail">${view.figures.map(figure)} ${view.tables.map(table)}</div>`;
  return html`
    <${Answer} view=${view} />
    <div class="lead-pair">
      ${main && figure(main)}
      <div class="stack">
        <${Warnings} title="Take care" items=${view.warnings.map(plain)} />
        ${
          view.notes.length > 0 &&
          html`
            <${Card} title="How to read this">
              ${view.notes.map((note) => html`<p class="note">${unbroken(note)}</p>`)}
            <//>
          `
        }
        ${
          next.length > 0 && html`<${Card} title="What next"><div class="actions">${next}</div><//>`
        }
      </div>
    </div>
    ${view.tables.slice(0, early).map(table)}
    <div class="detail">${others.map(figure)} ${view.tables.slice(early).map(table)}</div>
    <${Methods} view=${view} />
  `;
}
