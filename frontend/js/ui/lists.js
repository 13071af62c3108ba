import { html } from "../lib/preact.js";

export function Bullets({ items, ...rest }) {
  return html`<ul ...${rest}>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

/** Labels and their values, from an object. Those with no value are left out. */
export function Pairs({ of }) {
  const pair = ([label, value]) => value && html`<dt>${label}</dt><dd>${value}</dd>`;
  return html`<dl class="pairs">${Object.entries(of).map(pair)}</dl>`;
}
