import { html } from "../lib/preact.js";
import { Bullets } from "./lists.js";

/** `tone` is info, warning or error. */
export function Notice({ tone = "info", children }) {
  return html`
    <div class="notice ${tone}" role=${tone === "error" ? "alert" : null}>${children}</div>
  `;
}

export function Failure({ error }) {
  return error && html`<${Notice} tone="error">${error.message}<//>`;
}

export function Warnings({ title, items }) {
  if (!items.length) return null;
  return html`
    <${Notice} tone="warning">
      ${title && html`<strong>${title}</strong>`}
      ${items.length === 1 ? html`<p>${items[0]}</p>` : html`<${Bullets} items=${items} />`}
    <//>
  `;
}

/** What stands in for the data of a `useApi` that has none yet. */
export function Pending({ of: { error, reload } }) {
  if (!error) return html`<p class="loading" role="status">Loading…</p>`;
  return html`
    <${Notice} tone="error">
      <p>${error.message}</p>
      ${
        error.status === 404
          ? html`<a href="#/">Go to the start</a>`
          : html`<button type="button" onClick=${() => reload()}>Try again</button>`
      }
    <//>
  `;
}

export const ReadOnly = () => html`
  <${Notice}>
    <p>To upload data and run jobs you must be a member of the current project. Ask its owner.</p>
    <a href="#/projects">Or start a project of your own</a>
  <//>
`;
