import { when } from "../lib/format.js";
import { html, useEffect } from "../lib/preact.js";
import { useSession } from "../lib/session.js";
import { jobName, QUESTIONS } from "../questions/index.js";
import { Items } from "../ui/table.js";
import { isActive } from "./live.js";
import { Status } from "./progress.js";

/** A list of jobs, kept fresh while any of them runs. `first` is a column to put in front. */
export function JobTable({ listing: { data, reload }, first }) {
  const { accounts } = useSession();
  useEffect(() => {
    if (!data.items.some(isActive)) return;
    const timer = setTimeout(reload, 2000);
    return () => clearTimeout(timer);
  }, [data]);
  const name = (job) => html`
    <a href="#/jobs/${job.id}">${jobName(job)}</a>
    ${job.reference && html`<span class="muted">${` ${job.reference}`}</span>`}
  `;
  const columns = [
    first,
    { label: "Name", cell: name },
    { label: "Question", minor: true, cell: (job) => QUESTIONS[job.kind].title },
    accounts && { label: "Run by", minor: true, cell: (job) => job.user },
    { label: "Started", minor: true, cell: (job) => when(job.created_at) },
    {
      label: "Status",
      cell: (job) => html`<${Status} job=${job} />`,
    },
  ];
  return html`<${Items} label="Jobs" columns=${columns.filter(Boolean)} items=${data.items} />`;
}
