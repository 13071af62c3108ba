import { html } from "../lib/preact.js";
import { Pending } from "../ui/notice.js";
import { Card } from "../ui/page.js";
import { Items, Pager } from "../ui/table.js";

export const ROLES = {
  viewer: "Viewer: reads",
  member: "Member: also uploads, runs and deletes",
  owner: "Owner: also manages",
};

export const ACTIONS = html`<span class="unseen">Actions</span>`;

/** A card with one of a project's lists. `empty` is what to say when it has nothing. */
export function ListCard({ listing, columns, empty, children, ...head }) {
  const { data } = listing;
  return html`
    <${Card} ...${head}>
      ${children}
      ${!data && html`<${Pending} of=${listing} />`}
      ${data?.total === 0 && html`<p class="muted">${empty}</p>`}
      ${
        data?.total > 0 &&
        html`
          <${Items} label=${head.title} columns=${columns} items=${data.items} />
          <${Pager} listing=${listing} />
        `
      }
    <//>
  `;
}
