// How scripts and a LIMS reach a project, and hear back from it.
import { call } from "../lib/api.js";
import { capital, when } from "../lib/format.js";
import { html, useState } from "../lib/preact.js";
import { Ask, Copy, Entry } from "../ui/buttons.js";
import { Notice } from "../ui/notice.js";
import { useListing } from "../ui/table.js";
import { ACTIONS, ListCard, ROLES } from "./list.js";

const orNever = (time) => (time ? when(time) : "Never");

/** A list whose new items come with a secret, under the name `key`, that is shown only once. */
function useSecrets(path, key) {
  const listing = useListing(path);
  const [made, setMade] = useState();
  const add = (body) => call("POST", path, body).then(setMade).then(listing.reload);
  async function remove(id) {
    await call("DELETE", `${path}/${id}`);
    if (id === made?.id) setMade();
    listing.reload();
  }
  const notice =
    made &&
    html`
      <${Notice}>
        <p role="status">Copy the ${key} now. It will not be shown again.</p>
        <div class="actions">
          <code class="secret">${made[key]}</code>
          <${Copy} key=${made.id} text=${made[key]} label="Copy" />
        </div>
      <//>
    `;
  return { listing, add, remove, notice };
}

export function Tokens({ path, role }) {
  const { listing, add, remove, notice } = useSecrets(`${path}/tokens`, "token");
  const revoke = ({ id, name }) => html`
    <${Ask} label="Revoke" title="Revoke ${name}?" danger work=${() => remove(id)}>
      <p>Whatever uses it stops working at once.</p>
    <//>
  `;
  const columns = [
    { label: "Name", cell: ({ name }) => name },
    { label: "Role", cell: (token) => capital(token.role) },
    { label: "Made by", minor: true, cell: ({ user }) => user },
    { label: "Last used", minor: true, cell: ({ last_used_at }) => orNever(last_used_at) },
    { label: "Expires", minor: true, cell: ({ expires_at }) => orNever(expires_at) },
    { label: ACTIONS, numeric: true, cell: revoke },
  ];
  // A token can do no more than its maker.
  const roles = Object.entries(ROLES).slice(0, Object.keys(ROLES).indexOf(role) + 1);
  const create = html`
    <${Ask}
      label="New token"
      look=""
      title="New API token"
      confirm="Make the token"
      work=${({ days, ...body }) => add({ ...body, days: days ? Number(days) : undefined })}
    >
      <${Entry} label="Name" name="name" maxlength="200" help="What will use it, such as LIMS." />
      <${Entry} label="Role" name="role" options=${Object.fromEntries(roles)} chosen="member" />
      <${Entry}
        label="Days until it expires"
        name="days"
        type="number"
        min="1"
        required=${false}
        help="Leave empty for never."
      />
    <//>
  `;
  return html`
    <${ListCard}
      title="API tokens"
      lead="A script or a LIMS sends one as Authorization: Bearer."
      empty="No tokens yet."
      actions=${create}
      listing=${listing}
      columns=${columns}
    >
      ${notice}
    <//>
  `;
}

export function Webhooks({ path }) {
  const { listing, add, remove, notice } = useSecrets(`${path}/webhooks`, "secret");
  const drop = ({ id, url }) => html`
    <${Ask} label="Remove" title="Remove this webhook?" danger work=${() => remove(id)}>
      <p>${url} will hear no more.</p>
    <//>
  `;
  const columns = [
    { label: "Address", cell: ({ url }) => url },
    { label: "Last delivery", minor: true, cell: ({ last_outcome }) => last_outcome ?? "None yet" },
    { label: ACTIONS, numeric: true, cell: drop },
  ];
  const create = html`
    <${Ask} label="New webhook" look="" title="New webhook" confirm="Add" work=${add}>
      <${Entry}
        label="Address"
        name="url"
        type="url"
        help="Its host must be one that the administrator has listed."
      />
    <//>
  `;
  return html`
    <${ListCard}
      title="Webhooks"
      lead="Each gets a signed message when a job ends."
      empty="No webhooks yet."
      actions=${create}
      listing=${listing}
      columns=${columns}
    >
      ${notice}
    <//>
  `;
}
