import { call } from "../lib/api.js";
import { percent, roughly } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { useMayEdit } from "../lib/session.js";
import { Action } from "../ui/buttons.js";
import { Card } from "../ui/page.js";

export const STATUS = {
  queued: "Waiting",
  running: "Running",
  succeeded: "Done",
  failed: "Failed",
  cancelled: "Cancelled",
};

export function Status({ job }) {
  const share = job.status === "running" ? ` ${percent(job.progress)}` : "";
  return html`<span class="status ${job.status}">${STATUS[job.status]}${share}</span>`;
}

function wording({ stage, progress, remaining_seconds }, offline) {
  if (offline)
    return ["Reconnecting", "The server is not answering. The job carries on when it is back."];
  if (stage === "waiting")
    return ["Waiting for a free worker", "You can leave this page and come back."];
  if (stage === "preparing") {
    return [
      "Getting ready",
      "The first job of each kind can take a minute, while its code is compiled.",
    ];
  }
  const left = remaining_seconds === null ? "" : `, ${roughly(remaining_seconds)} left`;
  return [`${percent(progress)} done${left}`, "You can leave this page and come back."];
}

export function Progress({ job, offline, onChange }) {
  const [state, advice] = wording(job, offline);
  const cancel = () => call("POST", `/jobs/${job.id}/cancel`).then(onChange);
  const known = job.stage === "computing" && !offline;
  const actions = useMayEdit(job.project) && html`<${Action} work=${cancel}>Cancel job<//>`;
  return html`
    <${Card} title=${state} lead=${advice} actions=${actions}>
      <div
        class="bar"
        role="progressbar"
        aria-label="Progress"
        aria-valuenow=${known ? Math.round(100 * job.progress) : null}
      >
        <div style=${{ width: known ? percent(job.progress) : null }} />
      </div>
    <//>
  `;
}
