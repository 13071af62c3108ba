import { when } from "../lib/format.js";
import { html, useEffect } from "../lib/preact.js";
import { useSession } from "../lib/session.js";
import { jobName, QUESTIONS } from "../questions/index.js";
import { isActive } from "./live.js";
import { Status } from "./progress.js";

/** The columns of a listing of jobs, which is kept fresh while any of them runs. */
export function useJobColumns({ data, reload }) {
  const { accounts } = useSession();
  useEffect(() => {
    if (!data?.items.some(isActive)) return;
    const timer = setTimeout(reload, 2000);
    return () => clearTimeout(timer);
  }, [data]);
  const name = (job) => html`
    <a href="#/jobs/${job.id}">${jobName(job)}</a>
    ${job.reference && html`<span class="muted">${` ${job.reference}`}</span>`}
  `;
  return [
    { label: "Name", cell: name },
    { label: "Question", minor: true, cell: (job) => QUESTIONS[job.kind].title },
    accounts && { label: "Run by", minor: true, cell: (job) => job.user },
    { label: "Started", minor: true, cell: (job) => when(job.created_at) },
    { label: "Status", cell: (job) => html`<${Status} job=${job} />` },
  ].filter(Boolean);
}
