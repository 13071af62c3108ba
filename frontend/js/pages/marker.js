// One marker of a job that tested many.
import { useApi } from "../lib/hooks.js";
import { html } from "../lib/preact.js";
import { jobName } from "../questions/index.js";
import { checkCut } from "../results/next.js";
import { ResultView } from "../results/view.js";
import { Pending } from "../ui/notice.js";
import { Page } from "../ui/page.js";

export function Marker({ id, row }) {
  const base = `/jobs/${id}/markers/${row}`;
  const job = useApi(`/jobs/${id}`).data;
  const view = useApi(`${base}/view`);
  return html`
    <${Page}
      title=${view.data?.title ?? "Marker"}
      back=${[`#/jobs/${id}`, job ? jobName(job) : "Job"]}
    >
      ${
        view.data
          ? html`<${ResultView} view=${view.data} base=${base} next=${job && checkCut(job, row)} />`
          : html`<${Pending} of=${view} />`
      }
    <//>
  `;
}
