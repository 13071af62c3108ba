// One job: its progress, then its result.
import { API, withQuery } from "../lib/api.js";
import { when } from "../lib/format.js";
import { useApi, useSettled } from "../lib/hooks.js";
import { html, useEffect, useState } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { useMayEdit, useProjectOf } from "../lib/session.js";
import { jobName } from "../questions/index.js";
import { isActive, useJob } from "../results/live.js";
import { nextSteps } from "../results/next.js";
import { Progress, STATUS } from "../results/progress.js";
import { ResultView } from "../results/view.js";
import { RenameAndDelete } from "../ui/buttons.js";
import { Notice, Pending } from "../ui/notice.js";
import { Page } from "../ui/page.js";

const BACK = ["#/jobs", "Jobs"];

export function Job({ id }) {
  const live = useJob(id);
  const job = live.data;
  useProjectOf(job);
  if (!job) return html`<${Page} title="Job" back=${BACK}><${Pending} of=${live} /><//>`;
  const actions = html`<${Actions} job=${job} onChange=${live.update} />`;
  return html`
    <${Page}
      title=${jobName(job)}
      back=${BACK}
      lead=${html`<${Origin} job=${job} />`}
      actions=${actions}
    >
      <p class="unseen" role="status">${STATUS[job.status]}</p>
      ${
        isActive(job) &&
        html`<${Progress} job=${job} offline=${live.offline} onChange=${live.update} />`
      }
      ${
        job.status === "failed" &&
        html`
          <${Notice} tone="error">
            <strong>This job failed.</strong>
            <p>${job.error}</p>
          <//>
        `
      }
      ${
        job.status === "cancelled" &&
        html`
          <${Notice}>
            <strong>This job was cancelled.</strong>
            ${
              job.result_revision &&
              html`<p>What it had computed is below. It is unfinished, and not an answer.</p>`
            }
          <//>
        `
      }
      ${job.result_revision && html`<${Result} job=${job} />`}
    <//>
  `;
}

function Result({ job }) {
  const base = `/jobs/${job.id}`;
  const [partial, setPartial] = useState(job.result_revision);
  const revision = isActive(job) ? partial : job.result_revision;
  const view = useApi(withQuery(`${base}/view`, { v: revision }));
  // Each partial result is worded and drawn anew, so the next waits for the last, and a while more.
  const behind = view.fresh && partial !== job.result_revision;
  const due = useSettled(behind, 1500) && behind;
  useEffect(() => void (due && setPartial(job.result_revision)), [due]);
  if (!view.data) return html`<${Pending} of=${view} />`;
  return html`
    <${ResultView} view=${view.data} next=${nextSteps(job, view.data)} browse ...${{ base, revision }} />
  `;
}

/** The data that a job ran on, and when. */
export function Origin({ job }) {
  return html`
    ${job.datasets.map(
      (id) => html`
        <${DatasetLink} key=${id} id=${id} />
        ${" · "}
      `,
    )}${when(job.created_at)}
  `;
}

function DatasetLink({ id }) {
  return html`<a href="#/datasets/${id}">${useApi(`/datasets/${id}`).data?.name ?? "Dataset"}</a>`;
}

function Actions({ job, onChange }) {
  const path = `/jobs/${job.id}`;
  return html`
    ${
      useMayEdit(job.project) &&
      html`
        <${RenameAndDelete} what="job" name=${jobName(job)} path=${path} onRenamed=${onChange}>
          Its result is deleted for good. The dataset stays.
        <//>
        <a class="button" href=${link(`/new/${job.kind}`, { from: job.id })}>
          Change and run again
        </a>
      `
    }
    ${
      job.status === "succeeded" &&
      html`
        <a class="button" href="${API}${path}/workbook" download>All tables</a>
        <a class="button primary" href="${API}${path}/report?download=true" download>
          Download the report
        </a>
      `
    }
  `;
}
