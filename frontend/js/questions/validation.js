import { DatasetFields } from "../data/section.js";
import { clinicalColumns, useSummary } from "../data/summary.js";
import { SelectField } from "../form/chosen.js";
import { Row } from "../form/field.js";
import { FileField, NamesField } from "../form/files.js";
import { PickField } from "../form/genes.js";
import { Scope, useScope } from "../form/scope.js";
import { DurationField, NumberField } from "../form/typed.js";
import { count } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { Card, Folded } from "../ui/page.js";
import { ModelFields, SchemeFields } from "./pipeline.js";

export const Horizon = () => html`
  <${DurationField} name="horizon" label="Judge predictions at" placeholder="Automatic" />
  <${SelectField}
    name="censored"
    label="Patients last seen before then"
    options=${[
      ["weight", "Allow for them"],
      ["drop", "Leave them out"],
    ]}
    help="Leaving them out, as the published method does, can bias the accuracy."
  />
`;

export function ValidationForm() {
  const { dataset } = useScope().value;
  const summary = useSummary(dataset);
  return html`
    <${Card} title="The study">
      <${Scope} name="dataset"><${DatasetFields} summary=${summary} /><//>
    <//>
    <${Card}
      title="The signature"
      lead="Genes are chosen afresh in every fold, so no patient helps to predict themselves."
    >
      <${Scope} name="model"><${ModelFields} /><//>
      <${PickField}
        name="covariates"
        label="Clinical predictors to adjust for (optional)"
        dataset=${dataset?.id}
        columns=${clinicalColumns(summary.data)}
      />
    <//>
    <${Card} title="The test">
      <${Scope} name="validation"><${SchemeFields} /><//>
      <${Row}><${Horizon} /><//>
      <${Folded} title="Stability, gene lists and classes">
        <${Row}>
          <${NamesField}
            name="gene_list"
            label="A gene list to compare with"
            help="Such as a published signature, with one name on each line."
          />
          <${FileField}
            name="gene_classes"
            label="Functional classes"
            help="A GMT file, or a table of gene and class."
            describe=${(text) => `A file of ${count(text.trim().split("\n").length, "line")}`}
          />
          <${NumberField} name="halves" label="Splits into halves" />
        <//>
      <//>
    <//>
  `;
}
