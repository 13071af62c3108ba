import { html } from "../lib/preact.js";
import { Card } from "../ui/page.js";
import { Listed } from "../ui/table.js";

export const ROLES = {
  viewer: "Viewer: reads",
  member: "Member: also uploads, runs and deletes",
  owner: "Owner: also manages",
};

export const ACTIONS = html`<span class="unseen">Actions</span>`;

/** A card with one of a project's lists. `empty` is what to say when it has nothing. */
export function ListCard({ listing, columns, empty, children, ...head }) {
  return html`
    <${Card} ...${head}>
      ${children}
      <${Listed} label=${head.title} ...${{ listing, columns, empty }} />
    <//>
  `;
}
