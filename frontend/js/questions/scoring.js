import { DatasetFields } from "../data/section.js";
import { useSummary } from "../data/summary.js";
import { Select, SelectField } from "../form/chosen.js";
import { Labelled, Row } from "../form/field.js";
import { FileField } from "../form/files.js";
import { Scope, useScope } from "../form/scope.js";
import { call, withQuery } from "../lib/api.js";
import { count, when } from "../lib/format.js";
import { useAction, useApi } from "../lib/hooks.js";
import { html } from "../lib/preact.js";
import { Card, Folded } from "../ui/page.js";
import { TestLevel } from "./pipeline.js";
import { Horizon } from "./validation.js";

const SCALES = [
  ["check", "Stop and tell me"],
  ["standardise", "Rescale each gene"],
  ["keep", "Keep the values"],
];

function parseSignature(text) {
  if (!/^\s*\{/.test(text))
    throw new Error("A signature is the JSON file that a validation gives.");
  return JSON.parse(text);
}

function describe(signature) {
  const genes = Array.isArray(signature.features) ? signature.features : Object.keys(signature);
  const source = signature.patients ? `, fitted to ${count(signature.patients, "patient")}` : "";
  return `A signature of ${count(genes.length, "gene")}${source}`;
}

export function ScoringForm() {
  const { dataset, signature } = useScope().value;
  const summary = useSummary(dataset);
  return html`
    <${Card} title="The signature">
      <${Row}>
        <${FileField}
          name="signature"
          label="Signature"
          required
          parse=${parseSignature}
          describe=${describe}
          help="The file from a validation's result, or a JSON object of genes and their coefficients."
        />
        ${!signature && html`<${FromJob} />`}
      <//>
    <//>
    <${Card} title="The new cohort">
      <${Scope} name="dataset">
        <${DatasetFields} summary=${summary} outcome="optional" logged=${signature?.log2} />
      <//>
    <//>
    <${Card} title="The test">
      <${Row}>
        <${SelectField}
          name="missing_features"
          help="Leaving genes out weakens the score. The result names them."
          options=${[
            ["refuse", "Stop and tell me"],
            ["omit", "Score without them"],
          ]}
        />
        <${SelectField}
          name="scale"
          label="If the scale differs"
          options=${SCALES}
          help="As it may with another platform or normalisation."
        />
      <//>
      <${Folded} title="Advanced test settings">
        <${Row}>
          <${Horizon} />
          <${TestLevel} />
        <//>
      <//>
    <//>
  `;
}

function FromJob() {
  const { patch } = useScope();
  const jobs = useApi(withQuery("/jobs", { kind: "validation", status: "succeeded", limit: 100 }));
  const take = useAction(async (id) =>
    patch({ signature: await call("GET", `/jobs/${id}/signature`) }),
  );
  if (!jobs.data?.total) return null;
  const options = jobs.data.items.map((job) => [
    job.id,
    [job.name, when(job.created_at)].filter(Boolean).join(", "),
  ]);
  return html`
    <${Labelled} label="Or take it from an earlier validation" error=${take.error?.message}>
      ${(control) => html`
        <${Select} options=${options} none="Choose…" set=${take.run} control=${control} />
      `}
    <//>
  `;
}
