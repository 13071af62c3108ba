// The outcome as the server would read it, for the user to confirm or change. Nothing is coded
// here: a proposal stays a proposal until it is beyond doubt or the user takes it.
import { asOptions, Levels, SelectField } from "../form/chosen.js";
import { GroupError, Row } from "../form/field.js";
import { Form, useRequired, useScope } from "../form/scope.js";
import { LABELS, plain } from "../form/wording.js";
import { TIME_UNITS } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { Notice } from "../ui/notice.js";
import { Folded } from "../ui/page.js";
import { OutcomePreview } from "./preview.js";
import { columnsOf } from "./summary.js";

const UNITS = TIME_UNITS.map((unit) => [unit, `${unit}s`]);
const CODING = ["event_value", "censored_values"];
const DATES = ["start_date", "end_date", "last_contact", "date_order"];
const FIELDS = ["time", "time_unit", "event", ...CODING, ...DATES];
const without = (names) => Object.fromEntries(names.map((name) => [name, undefined]));

/** A choice with what must go or change with it, so that no old answer codes a new column. */
function withConsequences(changes, endpoints) {
  if ("event" in changes) return { ...without(CODING), ...changes };
  if (changes.start_date || changes.end_date) return { time: undefined, ...changes };
  if (!changes.time) return changes;
  const event = endpoints.find(({ time }) => time === changes.time)?.event;
  return {
    ...without(["time_unit", ...DATES, ...(event ? CODING : [])]),
    ...(event && { event }),
    ...changes,
  };
}

export function Outcome({ summary, optional }) {
  const scope = useScope();
  const { choice, doubts, problem, problem_field, statuses, curve } = summary.outcome;
  const absent = optional && !choice.event;
  const unitDoubt = curve && !choice.time_unit ? doubts.at(-1) : undefined;
  const unsure = doubts.length > (unitDoubt ? 1 : 0);
  const unconfirmed = useRequired(
    unsure,
    "Confirm the outcome",
    "Confirm this outcome, or change it.",
  );
  useRequired(Boolean(problem) && !absent, "The outcome");

  const at = problem_field?.replace("dataset.", "");
  const errors = problem && !absent ? [{ field: at, message: problem }] : scope.errors;
  const coding = errors.find(({ field }) => CODING.includes(field));
  const placed = FIELDS.includes(at) && (statuses.length > 0 || !coding);
  const shown = { ...choice, ...scope.value };
  const set = (changes) => scope.patch(withConsequences(changes, summary.endpoints));
  const columns = asOptions(columnsOf(summary));
  const column = (name, more) => html`
    <${SelectField}
      name=${name}
      options=${columns}
      none="Choose…"
      set=${(value) => set({ [name]: value })}
      ...${more}
    />
  `;
  function code(events) {
    const rest = statuses.map(({ value }) => value).filter((value) => !events.includes(value));
    scope.patch({ event: shown.event, event_value: events, censored_values: rest });
  }
  // A proposal made for earlier choices is not the one to take.
  const confirm = () => summary.choices === scope.value && scope.patch(shown);
  return html`
    <div class="outcome">
      <${Form} ...${scope} value=${shown} errors=${errors}>
        <div class="stack">
          <${Row}>
            ${column("time", { label: "Follow-up time", help: "Time to the event, or to last contact." })}
            <${SelectField}
              name="time_unit"
              options=${UNITS}
              none="Not stated"
              help=${unitDoubt?.replace(": set time_unit", "") ?? ""}
            />
            ${column("event", { label: "Status", help: "Whether each patient had the event." })}
          <//>
          ${
            statuses.length > 0 &&
            html`
              <${Levels}
                legend=${LABELS.event_value}
                levels=${statuses}
                ticked=${[shown.event_value ?? []].flat()}
                set=${code}
              >
                <${GroupError} error=${coding && plain(coding.message)} />
                <p class="help">The others are censored: still event-free when last seen.</p>
              <//>
            `
          }
        </div>
        <${OutcomePreview}
          id=${scope.value.id}
          outcome=${summary.outcome}
          choices=${summary.choices}
        />
        <div class="wide">
          <${Folded} title="Follow-up from dates" open=${shown.start_date || DATES.includes(at)}>
            <${Row}>
              ${column("start_date")} ${column("end_date")} ${column("last_contact")}
              <${SelectField}
                name="date_order"
                none="Work it out"
                options=${[
                  ["day-first", "Day first"],
                  ["month-first", "Month first"],
                ]}
              />
            <//>
          <//>
        </div>
      <//>
    </div>
    ${
      absent &&
      html`<${Notice}>With no outcome, patients are scored but the signature is not tested.<//>`
    }
    ${problem && !absent && !placed && html`<${GroupError} error=${plain(problem)} />`}
    ${
      unsure &&
      html`
        <${Notice} tone="warning">
          <p>
            The columns leave room for doubt, so this is only a proposal. Is it the outcome that you
            mean?
          </p>
          <${GroupError} error=${unconfirmed} />
          <button type="button" onClick=${confirm}>Yes, use this outcome</button>
        <//>
      `
    }
  `;
}
