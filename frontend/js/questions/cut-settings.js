// Where a marker may be cut, and how the cut is tested.
import { OneOf, SelectField, TickField } from "../form/chosen.js";
import { Row } from "../form/field.js";
import { Scope, useScope } from "../form/scope.js";
import { NumberField } from "../form/typed.js";
import { html } from "../lib/preact.js";
import { Folded } from "../ui/page.js";

export const SmallestGroup = () => html`
  <${Scope} name="min_group">
    <${NumberField}
      name="share"
      label="Smallest group, as a share"
      unit="%"
      help="No cut may leave a smaller group."
    />
    <${NumberField}
      name="patients"
      label="Smallest group, as a number"
      unit="patients"
      help="The larger of the two limits holds."
    />
  <//>
`;

export function CutSettings({ pooled }) {
  const { value, patch } = useScope();
  const three = value.groups === 3;
  const quantile = value.cut_scale === "quantile";
  const fixed = { required: true, unit: quantile ? "%" : undefined };
  const cuts = [
    { label: "Search for the best cut", fields: {}, holds: (value.cut ?? value.upper_cut) == null },
    {
      label: "Check a cut found in other patients",
      fields: { cut: undefined, upper_cut: undefined, cut_scale: undefined },
      body: html`
        <${Row}>
          <${SelectField}
            name="cut_scale"
            label="The cut is"
            help="A percentile carries over between platforms."
            options=${[
              ["value", "A value of the marker"],
              ["quantile", "A percentile"],
            ]}
            set=${(cut_scale) => patch({ cut_scale, cut: undefined, upper_cut: undefined })}
          />
          <${NumberField}
            name="cut"
            label="Cut"
            help="The low group is at or below it."
            ...${fixed}
          />
          ${
            three &&
            html`<${NumberField} name="upper_cut" help="The high group is above it." ...${fixed} />`
          }
        <//>
      `,
    },
  ];
  return html`
    <${OneOf} legend="Where to cut" options=${cuts} />
    <${Row}>
      <${SelectField}
        name="groups"
        label="Groups"
        help="Three groups need two cuts."
        options=${[
          [2, "Two: low and high"],
          [3, "Three: low, middle, high"],
        ]}
        set=${(groups) => patch({ groups, upper_cut: undefined })}
      />
      <${SmallestGroup} />
    <//>
    <${Folded} title="Advanced test settings">
      <${Row}>
        <${NumberField} name="permutations" label="Permutations" />
        <${SelectField}
          name="statistic"
          label="Statistic"
          options=${[
            ["logrank", "Log-rank"],
            ["maxstat", "As in R's maxstat"],
          ]}
        />
        <${NumberField} name="bootstraps" label="Bootstrap resamples" />
        <${TickField} name="family_wise" label="Family-wise p-values" />
        ${
          value.family_wise &&
          html`<${NumberField} name="family_permutations" label="Family-wise permutations" />`
        }
        ${
          pooled &&
          html`
            <${Scope} name="pooling">
              <${SelectField}
                name="method"
                label="Pooling of cohorts"
                help="How the variance between cohorts is estimated."
                options=${[
                  ["dl", "DerSimonian and Laird"],
                  ["reml", "REML"],
                ]}
              />
              <${TickField} name="hartung_knapp" label="Hartung–Knapp intervals" />
            <//>
          `
        }
      <//>
    <//>
  `;
}
