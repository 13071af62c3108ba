import { call } from "../lib/api.js";
import { capital } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { go } from "../lib/router.js";
import { useSession } from "../lib/session.js";
import { Ask, Entry } from "../ui/buttons.js";
import { useListing } from "../ui/table.js";
import { ACTIONS, ListCard, ROLES } from "./list.js";

export function Members({ path, owner }) {
  const { user, reloadProjects } = useSession();
  const listing = useListing(`${path}/members`);
  async function save(body) {
    await call("POST", `${path}/members`, body);
    listing.reload();
    reloadProjects();
  }
  const role = (current) => html`
    <${Entry} label="Role" name="role" options=${ROLES} chosen=${current} />
  `;
  function actions({ id, name, role: current }) {
    const self = id === user.id;
    const remove = () =>
      call("DELETE", `${path}/members/${id}`).then(self ? () => go("/projects") : listing.reload);
    return html`
      ${
        owner &&
        html`
          <${Ask}
            label="Change role"
            title="Change the role of ${name}"
            work=${(body) => save({ ...body, name })}
          >
            ${role(current)}
          <//>
        `
      }
      ${
        (owner || self) &&
        html`
          <${Ask}
            label=${self ? "Leave" : "Remove"}
            title=${self ? "Leave this project?" : `Remove ${name}?`}
            danger
            work=${remove}
          >
            <p>${self ? "You" : "They"} will no longer see its datasets and jobs.</p>
          <//>
        `
      }
    `;
  }
  const columns = [
    { label: "Name", cell: ({ name }) => name },
    { label: "Role", cell: (member) => capital(member.role) },
    { label: ACTIONS, numeric: true, cell: actions },
  ];
  const add = html`
    <${Ask} label="Add a member" look="" title="Add a member" confirm="Add" work=${save}>
      <${Entry}
        label="Account name"
        name="name"
        autocapitalize="none"
        help="They must have an account on this server."
      />
      ${role("member")}
    <//>
  `;
  return html`
    <${ListCard} title="Members" actions=${owner && add} listing=${listing} columns=${columns} />
  `;
}
