import { call } from "../lib/api.js";
import { bytes, capital, when } from "../lib/format.js";
import { html, useEffect } from "../lib/preact.js";
import { useSession } from "../lib/session.js";
import { Ask, Entry } from "../ui/buttons.js";
import { Page } from "../ui/page.js";
import { Items } from "../ui/table.js";

const COLUMNS = [
  {
    label: "Name",
    cell: ({ id, name }) => html`<a href="#/projects/${id}">${name}</a>`,
  },
  { label: "Your role", cell: ({ role }) => capital(role) },
  { label: "Stored", numeric: true, cell: ({ stored_bytes }) => bytes(stored_bytes) },
  { label: "Started", minor: true, cell: ({ created_at }) => when(created_at) },
];

export function Projects() {
  const { projects, chooseProject, reloadProjects } = useSession();
  useEffect(reloadProjects, []);
  async function create(body) {
    chooseProject((await call("POST", "/projects", body)).id);
    reloadProjects();
  }
  const add = html`
    <${Ask}
      label="New project"
      look="primary"
      title="Start a project"
      confirm="Start it"
      work=${create}
    >
      <${Entry}
        label="Name"
        name="name"
        maxlength="200"
        help="You will be its owner, and can add others."
      />
    <//>
  `;
  return html`
    <${Page}
      title="Projects"
      lead="Only a project's members can see its datasets and jobs."
      actions=${add}
    >
      <div class="card">
        ${
          projects.length
            ? html`<${Items} label="Projects" columns=${COLUMNS} items=${projects} />`
            : html`
                <p class="empty">
                  You are in no project yet. Start one, or ask an owner to add you.
                </p>
              `
        }
      </div>
    <//>
  `;
}
