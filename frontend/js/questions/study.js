// The planned study: survival, follow-up and the sizes to try.
import { asOptions, OneOf, SelectField } from "../form/chosen.js";
import { Row, ScopeError } from "../form/field.js";
import { Scope, useScope } from "../form/scope.js";
import { DurationField, ListField, NumberField } from "../form/typed.js";
import { TIME_UNITS } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { Folded } from "../ui/page.js";

/** `fitted` offers to take it from the pilot's own outcomes. */
export function BaselineFields({ fitted, hazardHelp }) {
  const { baseline } = useScope().value;
  const has = (...names) => names.some((name) => baseline?.[name] != null);
  const way = (label, holds, start, fields) => ({
    label,
    fields: { baseline: start },
    holds,
    body: html`
      <${Scope} name="baseline">
        <${Row}>${fields}<//>
        <${ScopeError} />
        <${Folded} title="If the risk changes with time">
          <${Row}>
            <${NumberField}
              name="shape"
              label="Weibull shape"
              help="1 is a constant risk. Above 1 it rises with time, and below 1 it falls."
            />
          <//>
        <//>
      <//>
    `,
  });
  const options = [
    way(
      "By its median",
      !has("survival", "at", "hazard", "per"),
      {},
      html`
        <${DurationField}
          name="median"
          label="Median survival"
          required
          help="When half of all patients have had the event."
        />
      `,
    ),
    way(
      "By the share event-free",
      has("survival", "at"),
      {},
      html`
        <${NumberField}
          name="survival"
          label="Share event-free"
          unit="%"
          required
          help="Of all patients, such as 80."
        />
        <${DurationField}
          name="at"
          label="At"
          required
          help="The time at which that share holds."
        />
      `,
    ),
    way(
      "By a hazard rate",
      has("hazard", "per"),
      { per: "year" },
      html`
        <${NumberField} name="hazard" label="Hazard" required help=${hazardHelp} />
        <${SelectField} name="per" label="Per" options=${asOptions(TIME_UNITS)} />
      `,
    ),
  ];
  if (fitted)
    options.unshift({
      label: "As in the pilot",
      fields: { baseline: undefined },
      holds: !baseline,
    });
  return html`<${OneOf} legend="Survival in this population" options=${options} />`;
}

export function StudyFields() {
  const goals = [
    {
      label: "The patients needed",
      fields: { target_power: undefined, max_n: undefined },
      holds: !useScope().value.sizes,
      body: html`
        <${Row}>
          <${NumberField}
            name="target_power"
            unit="%"
            fallback=${0.8}
            help="The chance that the study succeeds."
          />
          <${NumberField} name="max_n" unit="patients" help="The search stops here." />
        <//>
      `,
    },
    {
      label: "The power at sizes that I give",
      fields: { sizes: undefined, studies: undefined },
      body: html`
        <${Row}>
          <${ListField}
            name="sizes"
            label="Numbers of patients"
            required
            help="With commas between, such as 100, 150, 200."
          />
          <${NumberField}
            name="studies"
            label="Simulated studies"
            help="At each size. More give a narrower interval."
          />
        <//>
      `,
    },
  ];
  return html`
    <${Row}>
      <${DurationField} name="accrual" label="Enrolment lasts" required />
      <${DurationField} name="follow_up" label="Further follow-up" required />
      <${NumberField} name="loss_per_year" label="Lost to follow-up" unit="% a year" />
    <//>
    <${OneOf} legend="What to find" options=${goals} />
  `;
}
