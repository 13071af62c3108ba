import { CHANGED } from "../lib/api.js";
import { when } from "../lib/format.js";
import { html, useEffect } from "../lib/preact.js";
import { useListing } from "../ui/table.js";
import { ListCard } from "./list.js";

const DEEDS = {
  "dataset.upload": "Uploaded a dataset",
  "dataset.delete": "Deleted a dataset",
  view: "Looked at data or a result",
  download: "Downloaded",
  "job.run": "Ran a job",
  "job.cancel": "Cancelled a job",
  "job.delete": "Deleted a job",
  "member.set": "Set a member's role",
  "member.remove": "Removed a member",
  "project.create": "Started the project",
  "token.issue": "Made a token",
  "token.revoke": "Revoked a token",
  "webhook.create": "Added a webhook",
  "webhook.delete": "Removed a webhook",
};
const COLUMNS = [
  { label: "When", cell: ({ at }) => when(at) },
  { label: "Who", cell: ({ user, token_id }) => (token_id ? `${user}, by token` : user) },
  { label: "What", cell: ({ action }) => DEEDS[action] ?? action },
  { label: "Detail", cell: ({ detail }) => detail },
  {
    label: "Id",
    minor: true,
    cell: ({ target }) => target && html`<code title=${target}>${target.slice(0, 8)}</code>`,
  },
];

export function AuditLog({ path }) {
  const listing = useListing(`${path}/audit`);
  useEffect(() => {
    addEventListener(CHANGED, listing.reload);
    return () => removeEventListener(CHANGED, listing.reload);
  }, []);
  return html`
    <${ListCard}
      title="Audit log"
      lead="Who uploaded, ran, downloaded and deleted what."
      empty="Nothing yet."
      listing=${listing}
      columns=${COLUMNS}
    />
  `;
}
