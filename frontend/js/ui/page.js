import { html, useEffect, useLayoutEffect, useRef } from "../lib/preact.js";

/** A page's heading, with a link `back` ([address, label]), a `lead` line and `actions`. */
export function Page({ title, back, lead, actions, children }) {
  useEffect(() => void (document.title = `${title} · Survalid`), [title]);
  return html`
    <div class="page-head">
      <div>
        ${back && html`<a class="back" href=${back[0]}>${back[1]}</a>`}
        <h1>${title}</h1>
        ${lead && html`<p class="lead">${lead}</p>`}
      </div>
      ${actions && html`<div class="actions">${actions}</div>`}
    </div>
    ${children}
  `;
}

export function Card({ title, lead, actions, children }) {
  return html`
    <section class="card">
      <div class="card-head">
        <div>
          <h2>${title}</h2>
          ${lead && html`<p class="muted">${lead}</p>`}
        </div>
        ${actions && html`<div class="actions">${actions}</div>`}
      </div>
      ${children}
    </section>
  `;
}

/** `open` unfolds it. Only the user folds it again. */
export function Folded({ title, open, children }) {
  const details = useRef();
  useLayoutEffect(() => void (details.current.open ||= Boolean(open)), [Boolean(open)]);
  return html`
    <details ref=${details}>
      <summary>${title}</summary>
      <div class="stack">${children}</div>
    </details>
  `;
}
