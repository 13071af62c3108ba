import { Select } from "../form/chosen.js";
import { html, useState } from "../lib/preact.js";
import { go } from "../lib/router.js";
import { useSession } from "../lib/session.js";
import { jobName, QUESTIONS } from "../questions/index.js";
import { useJobColumns } from "../results/job-columns.js";
import { STATUS } from "../results/progress.js";
import { Page } from "../ui/page.js";
import { Listed, Search, useListing } from "../ui/table.js";

export function Jobs() {
  const listing = useListing("/jobs", { project: useSession().project?.id });
  const { query, change } = listing;
  const [picked, setPicked] = useState([]);
  // A third tick replaces the first.
  const toggle = (id) =>
    setPicked(picked.includes(id) ? picked.filter((p) => p !== id) : [...picked, id].slice(-2));
  const tick = (job) =>
    job.status === "succeeded" &&
    html`
      <input
        type="checkbox"
        aria-label="Compare ${jobName(job)}"
        checked=${picked.includes(job.id)}
        onChange=${() => toggle(job.id)}
      />
    `;
  const filter = (name, label, none, options) => html`
    <${Select}
      ...${{ none, options }}
      value=${query[name]}
      set=${(value) => change({ [name]: value })}
      control=${{ "aria-label": label }}
    />
  `;
  const kinds = Object.entries(QUESTIONS).map(([kind, { name }]) => [kind, name]);
  const searched = query.q || query.kind || query.status;
  const empty = searched
    ? "No job matches."
    : "No jobs yet. Start from a question, or run an example.";
  const compare = { label: html`<span class="unseen">Compare</span>`, cell: tick };
  const columns = [compare, ...useJobColumns(listing)];
  return html`
    <${Page}
      title="Jobs"
      lead="Every run is kept with its settings. Tick two to see them side by side."
      actions=${html`<a class="button primary" href="#/">New job</a>`}
    >
      <div class="card">
        <div class="toolbar">
          <${Search} listing=${listing} label="Search jobs" />
          ${filter("kind", "Question", "Any question", kinds)}
          ${filter("status", "Status", "Any status", Object.entries(STATUS))}
          <button
            type="button"
            disabled=${picked.length < 2}
            onClick=${() => go(`/jobs/${picked[0]}/beside/${picked[1]}`)}
          >
            Compare the two
          </button>
        </div>
        <${Listed} listing=${listing} label="Jobs" columns=${columns} empty=${empty} />
      </div>
    <//>
  `;
}
