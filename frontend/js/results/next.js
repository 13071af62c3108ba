// What a finished result leads on to.
import { API, call, withQuery } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { go, link } from "../lib/router.js";
import { Action } from "../ui/buttons.js";

/** Opens a form with a marker's cut fixed. Only a searched cut in one cohort has one to check. */
export function checkCut(job, row) {
  const { cut, cohort, dataset, datasets } = job.spec;
  if (cut !== null || cohort || datasets) return [];
  async function open() {
    const query = { sort: "row", offset: row, limit: 1 };
    const [found] = (await call("GET", withQuery(`/jobs/${job.id}/markers`, query))).items;
    const { marker, cut, upper_cut } = found;
    // A cut among logarithms means nothing among raw values.
    go("/new/cutpoint", { marker, cut, upper_cut, log2: dataset.log2 || undefined });
  }
  return [html`<${Action} work=${open}>Check this cut in another cohort<//>`];
}

export function nextSteps(job, view) {
  const has = (table) => view.tables.some(({ key }) => key === table);
  if (has("signature")) {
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
  return has("markers") && job.spec.markers.length === 1 ? checkCut(job, 0) : [];
}
