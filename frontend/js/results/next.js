// What a finished result leads on to.
import { API, call, withQuery } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { go, link } from "../lib/router.js";
import { Action } from "../ui/buttons.js";

/** Opens a form with a marker's cut fixed. Only a searched cut in one cohort has one to check. */
export function checkCut(job, row) {
  const { cut, cohort, datasets } = job.spec;
  if (cut !== null || cohort || datasets) return [];
  async function open() {
    const query = { sort: "row", offset: row, limit: 1 };
    const [found] = (await call("GET", withQuery(`/jobs/${job.id}/markers`, query))).items;
    go("/new/cutpoint", { marker: found.marker, cut: found.cut, upper_cut: found.upper_cut });
  }
  return [html`<${Action} work=${open}>Check this cut in another cohort<//>`];
}

export function nextSteps(job) {
  if (job.kind === "validation") {
    return [
      html`
        <a class="button" href=${link("/new/scoring", { signature: job.id })}>
          Apply it to another cohort
        </a>
      `,
      html`
        <a class="button" href="${API}/jobs/${job.id}/signature" download>Download the signature</a>
      `,
    ];
  }
  return job.kind === "cutpoint" && job.spec.markers.length === 1 ? checkCut(job, 0) : [];
}
