import { html, useEffect, useLayoutEffect, useRef } from "../lib/preact.js";

/** A heading with a line under it, and `actions` at its side. */
function Head({ look, lead, actions, children }) {
  return html`
    <div class=${look}>
      <div>
        ${children}
        ${lead && html`<p class="lead">${lead}</p>`}
      </div>
      ${actions && html`<div class="actions">${actions}</div>`}
    </div>
  `;
}

/** `back` is a link, as [address, label]. */
export function Page({ title, back, children, ...head }) {
  useEffect(() => void (document.title = `${title} · Survalid`), [title]);
  return html`
    <${Head} look="page-head" ...${head}>
      ${back && html`<a class="back" href=${back[0]}>${back[1]}</a>`}
      <h1>${title}</h1>
    <//>
    ${children}
  `;
}

export function Card({ title, children, ...head }) {
  return html`
    <section class="card">
      <${Head} look="card-head" ...${head}><h2>${title}</h2><//>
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
