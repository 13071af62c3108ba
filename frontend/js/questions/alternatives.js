// What a reviewer will ask of a plan: other analyses, other assumptions, another pilot.
import { Tick, TickField, SelectField } from "../form/chosen.js";
import { Row } from "../form/field.js";
import { Repeated } from "../form/picked.js";
import { Scope, useScope } from "../form/scope.js";
import { ListField, NumberField } from "../form/typed.js";
import { html } from "../lib/preact.js";
import { Folded } from "../ui/page.js";
import { ModelFields, SplitFields } from "./pipeline.js";

const GENERATORS = [
  ["factor", "Correlated (factor)"],
  ["multiplier", "As published (multiplier)"],
  ["linkage", "Linked SNPs"],
  ["independent", "As if uncorrelated"],
];

export function Alternatives({ pilot }) {
  const { value } = useScope();
  return html`
    <${Folded} title="Compare other models and tests" open=${value.compare}>
      <p class="muted">
        All run on the same simulated studies, and the result names the one that needs the fewest
        patients.
      </p>
      <${Scope} name="compare">
        <${Row}>
          <${ListField} name="top" label="Other numbers of genes to keep" help="Such as 5, 10." />
          <${TickField} name="independent" label="Compare with uncorrelated genes" />
        <//>
        <${Repeated} name="validations" noun="test" initial=${{ scheme: "holdout" }}>
          <${SplitFields} />
        <//>
        <${Repeated} name="models" noun="model" initial=${{ method: "lasso" }}>
          <${ModelFields} />
        <//>
      <//>
    <//>
    <${Folded} title="What if the assumptions are wrong?" open=${value.what_if}>
      <${Scope} name="what_if">
        <${Row}>
          <${ListField}
            name="effect_scales"
            label="Weaker or stronger effects"
            help="Multiples of each log hazard ratio, such as 0.75, 1.25."
          />
          <${NumberField}
            name="detectable_at"
            label="Smallest detectable effect with"
            unit="patients"
          />
          <${ListField}
            name="accrual"
            label="Other lengths of enrolment"
            help="Such as 18 months, 3 years."
          />
          <${ListField}
            name="follow_up"
            label="Other lengths of follow-up"
            help="Such as 2 years, 5 years."
          />
        <//>
      <//>
    <//>
    ${
      pilot &&
      html`<${Folded} title="What if the pilot had been other patients?"><${PilotRange} /><//>`
    }
    <${Folded} title="Advanced simulation settings">
      <${Row}>
        ${
          pilot &&
          html`
            <${SelectField}
              name="generator"
              label="How new patients are simulated"
              none="The usual for these data"
              options=${GENERATORS}
              help="From the pilot's own genes."
            />
            <${SelectField}
              name="effects_per"
              label="Effects are per"
              none="The usual for these data"
              options=${[
                ["sd", "Standard deviation"],
                ["allele", "Allele"],
              ]}
            />
          `
        }
        <${SelectField}
          name="null"
          label="Permutations of simulated studies"
          options=${[
            ["pooled", "Pooled (fast)"],
            ["nested", "Each study's own (slow)"],
          ]}
        />
      <//>
    <//>
  `;
}

function PilotRange() {
  const { value, patch } = useScope();
  const wanted = ![null, false].includes(value.pilot_uncertainty);
  return html`
    <${Tick}
      label="Give a range for the answer"
      help="The plan is made again from halves of the pilot."
      checked=${wanted}
      set=${(on) => patch({ pilot_uncertainty: on ? undefined : null })}
    />
    ${
      wanted &&
      html`
        <${Scope} name="pilot_uncertainty">
          <${Row}>
            <${NumberField}
              name="level"
              label="Coverage of the range"
              unit="%"
              help="How often it should hold the true answer."
            />
            <${NumberField}
              name="assurance"
              label="Assurance"
              unit="%"
              help="Also gives the size that reaches the target this surely."
            />
            <${NumberField} name="subsamples" label="Halves" />
          <//>
        <//>
      `
    }
  `;
}
