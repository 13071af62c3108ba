// Fields that are typed in. Text that is not plainly a number goes to the server as it is, to be
// refused there: "1,000" is never guessed to be a thousand, or one.
import { TIME_UNITS } from "../lib/format.js";
import { html, useState } from "../lib/preact.js";
import { field } from "./field.js";

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?$/i;

const tidy = (number) => Number(number.toPrecision(15));
const toNumber = (text) => (NUMBER.test(text) ? Number(text) : text);

/** An input that keeps the very keystrokes, such as "0.", for as long as they mean `value`. */
function Typed({ value, set, fallback, blank, parse, show = String, control, ...rest }) {
  const read = (text) => (text.trim() ? parse(text.trim()) : blank);
  const [typed, setTyped] = useState();
  const current = typed !== undefined && JSON.stringify(read(typed)) === JSON.stringify(value);
  const usual = fallback == null ? undefined : show(fallback);
  function onInput({ target }) {
    setTyped(target.value);
    set(read(target.value));
  }
  const text = current ? typed : value == null ? (usual ?? "") : show(value);
  return html`
    <input
      autocomplete="off"
      placeholder=${usual}
      ...${control}
      ...${rest}
      value=${text}
      onInput=${onInput}
    />
  `;
}

export const TextField = field(
  ({ schema, ...rest }) => html`<${Typed} parse=${String} fallback=${schema.default} ...${rest} />`,
);

/** `unit` stands after the number. With "%", the spec holds the share. */
export const NumberField = field(({ schema, unit, fallback = schema.default, ...rest }) => {
  const scale = unit?.startsWith("%") ? 100 : 1;
  const parse = (text) => (NUMBER.test(text) ? tidy(Number(text) / scale) : text);
  const show = (value) => String(typeof value === "number" ? tidy(value * scale) : value);
  const tiny = scale === 100 && rest.value > 0 && rest.value < 0.01;
  return html`
    <div class="with-unit">
      <${Typed} parse=${parse} show=${show} fallback=${fallback} ...${rest} />
      ${unit && html`<span>${unit}</span>`}
    </div>
    ${
      tiny &&
      html`
        <p class="help caution">
          ${`Under 1%. For ${show(rest.value * 100)}%, type ${show(rest.value * 100)}.`}
        </p>
      `
    }
  `;
});

/** Several values with commas between them. */
export const ListField = field(({ schema, ...rest }) => {
  const item = schema.items.type === "string" ? String : toNumber;
  const parse = (text) =>
    text
      .split(/\s*[,;]\s*/)
      .filter(Boolean)
      .map(item);
  return html`<${Typed} parse=${parse} show=${(items) => items.join(", ")} ...${rest} />`;
});

/** A number and a unit of time, which the spec holds as "18 months". */
export const DurationField = field(({ value, set, control, placeholder }) => {
  const [, amount, given] = value?.match(/^\s*(.*?)\s*(day|week|month|year)s?\s*$/i) ?? [];
  const [picked, pick] = useState("years");
  const unit = given ? `${given.toLowerCase()}s` : picked;
  function change(number, newUnit) {
    pick(newUnit);
    set(number && `${number} ${newUnit}`);
  }
  return html`
    <div class="with-unit">
      <${Typed}
        value=${amount}
        set=${(number) => change(number, unit)}
        parse=${String}
        control=${control}
        placeholder=${placeholder}
      />
      <select
        aria-label="Unit"
        value=${unit}
        onChange=${(event) => change(amount, event.target.value)}
      >
        ${TIME_UNITS.map((name) => html`<option>${name}s</option>`)}
      </select>
    </div>
  `;
});
