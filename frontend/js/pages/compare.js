// Two runs side by side: what differs in their settings, their answers, and like figures.
import { plain } from "../form/wording.js";
import { useApi } from "../lib/hooks.js";
import { html } from "../lib/preact.js";
import { jobName } from "../questions/index.js";
import { Answer, FigureCard } from "../results/parts.js";
import { Pending, Warnings } from "../ui/notice.js";
import { Card, Page } from "../ui/page.js";
import { Table } from "../ui/table.js";
import { Origin } from "./job.js";

const useRun = (id) => ({ job: useApi(`/jobs/${id}`), view: useApi(`/jobs/${id}/view`) });

export function Compare({ id, other }) {
  const runs = [useRun(id), useRun(other)];
  const waiting = runs.flatMap(Object.values).find(({ data }) => !data);
  const loaded = runs.map(({ job, view }) => ({ job: job.data, view: view.data }));
  return html`
    <${Page} title="Two runs side by side" back=${["#/jobs", "Jobs"]}>
      ${waiting ? html`<${Pending} of=${waiting} />` : html`<${Runs} runs=${loaded} />`}
    <//>
  `;
}

function Runs({ runs }) {
  const both = (part) => html`
    <div class="pair beside">
      ${runs.map(
        (run, i) => html`
          <div class="stack">
            <p class="side">Run ${"AB"[i]}</p>
            ${part(run)}
          </div>
        `,
      )}
    </div>
  `;
  const keys = new Set(runs.flatMap(({ view }) => view.figures.map(({ key }) => key)));
  const figure =
    (key) =>
    ({ job, view }) => {
      const found = view.figures.find((each) => each.key === key);
      return found && html`<${FigureCard} figure=${found} base="/jobs/${job.id}" />`;
    };
  const answer = ({ job, view }) => html`
    <div>
      <h2><a href="#/jobs/${job.id}">${jobName(job)}</a></h2>
      <p class="muted"><${Origin} job=${job} /></p>
    </div>
    <${Answer} view=${view} />
    <${Warnings} title="Take care" items=${view.warnings.map(plain)} />
  `;
  return html`
    ${both(answer)}
    <${Differences} runs=${runs} />
    ${[...keys].map((key) => both(figure(key)))}
  `;
}

/** A spec as [setting, text] pairs. */
function settings(value, path = []) {
  const nested = (item) => item !== null && typeof item === "object";
  // A signature is one setting, however many genes it has.
  if (nested(value) && path[0] !== "signature" && (!Array.isArray(value) || value.some(nested))) {
    return Object.entries(value).flatMap(([key, item]) => settings(item, [...path, key]));
  }
  const text = Array.isArray(value)
    ? value.join(", ")
    : nested(value)
      ? JSON.stringify(value)
      : value;
  return [[path.join(" › "), String(text ?? "")]];
}

function Differences({ runs }) {
  const [a, b] = runs.map(
    ({ job, view }) =>
      new Map(
        settings({
          ...(view.provenance?.spec ?? job.spec),
          "data checksum": view.provenance?.checksum,
        }),
      ),
  );
  const short = (text) => (text?.length > 120 ? `${text.slice(0, 120)}…` : text || "–");
  const rows = [...new Set([...a.keys(), ...b.keys()])]
    .filter((key) => (a.get(key) ?? "") !== (b.get(key) ?? ""))
    .map((key) => [key, short(a.get(key)), short(b.get(key))]);
  const columns = ["Setting", "Run A", "Run B"].map((label) => ({ label }));
  return html`
    <div class="detail">
      <${Card} title="Settings that differ">
        ${
          rows.length
            ? html`<${Table} label="Settings that differ" columns=${columns} rows=${rows} />`
            : html`<p>None.</p>`
        }
      <//>
    </div>
  `;
}
