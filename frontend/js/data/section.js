// Everything in a spec's `dataset`: which one, which patients, which outcome and which scale.
import { asOptions, SelectField, TickField } from "../form/chosen.js";
import { Row } from "../form/field.js";
import { PickField } from "../form/genes.js";
import { useScope } from "../form/scope.js";
import { html } from "../lib/preact.js";
import { Notice, Pending, Warnings } from "../ui/notice.js";
import { Folded } from "../ui/page.js";
import { Filters } from "./filters.js";
import { Matching, otherWarnings } from "./matching.js";
import { Outcome } from "./outcome.js";
import { DatasetPicker } from "./picker.js";
import { clinicalColumns } from "./summary.js";

/**
 * `summary` comes from `useSummary`; `outcome` is required, optional or ignored.
 * `logged` is whether log2 is taken unless the user says otherwise.
 */
export function DatasetFields({ summary, outcome = "required", label, logged }) {
  const { id } = useScope().value;
  const details = summary.data
    ? html`<${Details} key=${id} summary=${summary.data} outcome=${outcome} logged=${logged} />`
    : html`<${Pending} of=${summary} />`;
  return html`
    <${DatasetPicker} label=${label} />
    ${id && details}
  `;
}

function Details({ summary, outcome, logged }) {
  const { id, filters = {}, log2: ticked } = useScope().value;
  const changed = Object.keys(filters).length || (ticked && !summary.untransformed);
  const log2 = html`
    <${TickField}
      name="log2"
      fallback=${logged}
      label="Analyse the logarithms (log2)"
      help="For raw counts or intensities. Zeros are set to 0.1 first."
    />
  `;
  return html`
    <div class="matching"><${Matching} matching=${summary.matching} /></div>
    <${Warnings} items=${otherWarnings(summary)} />
    ${
      summary.untransformed &&
      html`
        <${Notice} tone="warning">
          <p>
            These look like untransformed counts or intensities, in which a few large values
            outweigh the rest.
          </p>
          ${log2}
        <//>
      `
    }
    ${
      outcome !== "ignored" &&
      html`
        <h3>Check the outcome</h3>
        <${Outcome} summary=${summary} optional=${outcome === "optional"} />
      `
    }
    <${Folded} title="Filter patients, and other data settings" open=${changed}>
      <${Filters} summary=${summary} />
      <${Row}>
        <${SelectField}
          name="patient_column"
          none="None"
          options=${asOptions(summary.columns)}
          help="Tells which samples are of one patient, if some have several."
        />
        <${PickField}
          name="categorical"
          label="Numbers that are labels"
          dataset=${id}
          columns=${clinicalColumns(summary)}
        />
        ${!summary.untransformed && log2}
      <//>
    <//>
  `;
}
