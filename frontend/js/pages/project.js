// One project's members, tokens, webhooks and log. A laptop has one project and no members.
import { bytes } from "../lib/format.js";
import { html, useEffect } from "../lib/preact.js";
import { useSession } from "../lib/session.js";
import { AuditLog } from "../projects/audit.js";
import { Tokens, Webhooks } from "../projects/integrations.js";
import { Members } from "../projects/members.js";
import { RenameAndDelete } from "../ui/buttons.js";
import { Page } from "../ui/page.js";

const BACK = ["#/projects", "Projects"];

export function Project({ id }) {
  const { accounts, projects, reloadProjects } = useSession();
  useEffect(reloadProjects, []);
  const project = projects.find((each) => each.id === id);
  if (!project)
    return html`
      <${Page}
        title="There is no such project"
        lead="Or you are not one of its members."
        back=${BACK}
      />
    `;
  const { name, role, stored_bytes, quota_bytes } = project;
  const path = `/projects/${id}`;
  const owner = role === "owner";
  const stored = `${bytes(stored_bytes)} of ${bytes(quota_bytes)} stored.`;
  const actions = html`
    <${RenameAndDelete} what="project" name=${name} path=${path} onRenamed=${reloadProjects}>
      Every dataset and job in ${name} is deleted for good, for all of its members.
    <//>
  `;
  const head = accounts
    ? {
        title: name,
        back: BACK,
        lead: `You are ${owner ? "an" : "a"} ${role}. ${stored}`,
        actions: owner && actions,
      }
    : {
        title: "Tokens and activity",
        lead: `Let scripts use this Survalid, and see what was done in it. ${stored}`,
      };
  return html`
    <${Page} ...${head}>
      ${accounts && html`<${Members} path=${path} owner=${owner} />`}
      <${Tokens} path=${path} role=${role} />
      ${
        owner &&
        html`
          <${Webhooks} path=${path} />
          <${AuditLog} path=${path} />
        `
      }
    <//>
  `;
}
