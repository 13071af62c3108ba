import { SelectField } from "../form/chosen.js";
import { Row } from "../form/field.js";
import { useScope } from "../form/scope.js";
import { NumberField } from "../form/typed.js";
import { html } from "../lib/preact.js";
import { Card, Folded } from "../ui/page.js";
import { SmallestGroup } from "./cut-settings.js";
import { BaselineFields, StudyFields } from "./study.js";

export function MarkerSizeForm() {
  const slope = useScope().value.effect === "slope";
  return html`
    <${Card} title="What you expect">
      <${Row}>
        <${SelectField}
          name="effect"
          label="How the marker acts"
          options=${[
            ["step", "A step at one value"],
            ["slope", "A steady slope"],
          ]}
        />
        <${NumberField}
          name="hazard_ratio"
          label="Hazard ratio"
          required
          help=${slope ? "Per standard deviation. 1 is no effect." : "High against low. 1 is no effect."}
        />
        <${NumberField} name="share_high" label="Patients in the high group" unit="%" />
      <//>
      <${BaselineFields}
        hazardHelp="Events per unit of time ${slope ? "at the marker's mean" : "in the low group"}."
      />
    <//>
    <${Card} title="The planned study">
      <${StudyFields} />
      <${Folded} title="Advanced test settings">
        <${Row}>
          <${SmallestGroup} />
          <${NumberField} name="alpha" label="Significance level" />
        <//>
      <//>
    <//>
  `;
}
