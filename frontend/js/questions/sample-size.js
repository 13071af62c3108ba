import { DatasetFields } from "../data/section.js";
import { useSummary } from "../data/summary.js";
import { OneOf, SelectField } from "../form/chosen.js";
import { Row } from "../form/field.js";
import { GeneEffects } from "../form/genes.js";
import { Scope, useScope } from "../form/scope.js";
import { NumberField } from "../form/typed.js";
import { html, useEffect } from "../lib/preact.js";
import { Card } from "../ui/page.js";
import { Alternatives } from "./alternatives.js";
import { ModelFields, SchemeFields } from "./pipeline.js";
import { BaselineFields, StudyFields } from "./study.js";

const SYNTHETIC = html`
  <${Scope} name="synthetic">
    <${Row}>
      <${NumberField}
        name="features"
        label="Genes to be measured"
        required
        help="They are named G1, G2 and so on."
      />
      <${NumberField} name="block" label="Genes in a correlated block" help="Such as a pathway." />
      <${NumberField}
        name="rho"
        label="Correlation of neighbours"
        help="Within a block; 0 for none."
      />
    <//>
  <//>
`;

export function SampleSizeForm() {
  const { value, patch } = useScope();
  const summary = useSummary(value.dataset);
  const pilot = !value.synthetic;
  const givenEffects = value.effects ?? value.hazard_ratios ?? value.unnamed;
  const outcome = givenEffects && value.baseline ? "ignored" : "required";
  // With no pilot, nothing can come from it.
  useEffect(() => {
    if (pilot) return;
    const effects = !givenEffects && { pilot_effects: undefined, unnamed: {} };
    patch({ baseline: value.baseline ?? {}, ...effects });
  }, [pilot]);
  const sources = [
    {
      label: "I have a pilot",
      fields: { dataset: undefined, generator: undefined, effects_per: undefined },
      body: html`
        <${Scope} name="dataset">
          <${DatasetFields} label="Pilot dataset" summary=${summary} outcome=${outcome} />
        <//>
      `,
    },
    { label: "I have no pilot yet", fields: { synthetic: {} }, body: SYNTHETIC },
  ];
  const per =
    (value.effects_per ?? (summary.data?.genotypes && "allele")) === "allele"
      ? "allele"
      : "standard deviation";
  return html`
    <${Card}
      title="The pilot"
      lead="It shows how the genes vary together. It needs no outcomes if you give the effects and the survival below."
    >
      <${OneOf} legend="Pilot data" options=${sources} />
    <//>
    <${Card}
      key=${`expected-${pilot}`}
      title="What you expect"
      lead="The truth that the simulated studies will try to find."
    >
      <${OneOf}
        legend="Effects of the prognostic genes"
        options=${effectOptions(value.dataset?.id, pilot, per)}
      />
      <${BaselineFields} fitted=${pilot} />
    <//>
    <${Card} title="The planned study"><${StudyFields} /><//>
    <${Card}
      title="The planned analysis"
      lead="Each simulated study is analysed exactly as the real one will be."
    >
      <${Scope} name="model"><${ModelFields} /><//>
      <${Scope} name="validation"><${SchemeFields} /><//>
    <//>
    <${Card} title="For the reviewers" lead="Optional: answers to what a study section will ask.">
      <${Alternatives} pilot=${pilot} />
    <//>
  `;
}

function effectOptions(dataset, pilot, per) {
  const fromPilot = {
    label: "From the pilot's outcomes",
    fields: { pilot_effects: {} },
    body: html`
      <${Scope} name="pilot_effects">
        <${Row}>
          <${NumberField}
            name="genes"
            label="Prognostic genes"
            help="How many of the pilot's strongest genes to take as true."
          />
          <${SelectField}
            name="use"
            label="Their effects"
            options=${[
              ["shrunk", "Shrunk (recommended)"],
              ["fitted", "As fitted (optimistic)"],
            ]}
          />
        <//>
      <//>
    `,
  };
  const given = [
    {
      label: "Genes not known yet",
      fields: { unnamed: {} },
      body: html`
        <${Scope} name="unnamed">
          <${Row}>
            <${NumberField} name="genes" label="Prognostic genes" required />
            <${NumberField}
              name="hazard_ratio"
              label="Hazard ratio of each"
              required
              help="Per ${per}. 1 is no effect."
            />
          <//>
        <//>
      `,
    },
    {
      label: "Hazard ratios",
      fields: { hazard_ratios: {} },
      body: html`
        <${GeneEffects}
          name="hazard_ratios"
          measure="Hazard ratio"
          dataset=${dataset}
          help="Give each a hazard ratio per ${per}. Above 1 is harmful."
        />
      `,
    },
    {
      label: "Log hazard ratios",
      fields: { effects: {} },
      body: html`
        <${GeneEffects}
          name="effects"
          measure="Log hazard ratio"
          dataset=${dataset}
          help="Give each a Cox coefficient per ${per}. Above 0 is harmful."
        />
      `,
    },
  ];
  return pilot ? [fromPilot, ...given] : given;
}
