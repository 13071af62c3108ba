import { DatasetFields } from "../data/section.js";
import { clinicalColumns, useSummary } from "../data/summary.js";
import { asOptions, OneOf, SelectField } from "../form/chosen.js";
import { Row } from "../form/field.js";
import { PickField } from "../form/genes.js";
import { Scope, useScope } from "../form/scope.js";
import { html } from "../lib/preact.js";
import { Card, Folded } from "../ui/page.js";
import { Cohorts } from "./cohorts.js";
import { CutSettings } from "./cut-settings.js";

export function CutpointForm() {
  const { value } = useScope();
  const first = value.dataset ?? Object.values(value.datasets ?? {})[0];
  const summary = useSummary(first);
  const names = { dataset: first?.id, columns: clinicalColumns(summary.data) };
  const sources = [
    {
      label: "One dataset",
      fields: { dataset: undefined, cohort: undefined },
      body: html`<${Scope} name="dataset"><${DatasetFields} summary=${summary} /><//>`,
    },
    {
      label: "Several cohorts, each in its own files",
      fields: { datasets: { "Cohort 1": {}, "Cohort 2": {} } },
      body: html`<${Cohorts} />`,
    },
  ];
  const markers = [
    {
      label: "Genes that I name",
      fields: { markers: undefined },
      holds: value.markers !== "all",
      body: html`
        <${PickField}
          name="markers"
          label="Markers"
          required
          dataset=${first?.id}
          help="Genes, or numeric clinical columns such as age."
          extra=${numericColumns(summary.data)}
        />
      `,
    },
    {
      label: "Every gene",
      fields: { markers: "all" },
      body: html`
        <p class="muted">
          The scan allows for the number of genes tried, and each one's curves open from its table.
        </p>
      `,
    },
  ];
  const adjusted = value.cohort || value.strata || value.covariates?.length;
  return html`
    <${Card} title="The data"><${OneOf} legend="The patients are in" options=${sources} /><//>
    <${Card} title="The markers">
      <${OneOf} legend="Which to test" options=${markers} />
      <${Folded} title="Adjust for clinical predictors, centres or cohorts" open=${adjusted}>
        <${Row}>
          <${PickField}
            name="covariates"
            label="Clinical predictors"
            help="The test then asks what the marker adds to them."
            ...${names}
          />
          <${PickField} name="strata" label="Strata" ...${names} />
          ${
            !value.datasets &&
            html`
              <${SelectField}
                name="cohort"
                label="Cohort column"
                none="None"
                options=${asOptions(names.columns)}
              />
            `
          }
        <//>
      <//>
    <//>
    <${Card} title="The cut"><${CutSettings} pooled=${value.cohort || value.datasets} /><//>
  `;
}

function numericColumns(summary) {
  const offered = clinicalColumns(summary);
  const numeric = summary?.column_details.filter(({ kind }) => kind === "number") ?? [];
  return numeric.map(({ name }) => name).filter((name) => offered.includes(name));
}
