import { call } from "../lib/api.js";
import { forget } from "../lib/memory.js";
import { html, useState } from "../lib/preact.js";
import { useSession } from "../lib/session.js";
import { Action, Entry, ShortForm } from "../ui/buttons.js";
import { Card, Page } from "../ui/page.js";

async function signOut() {
  await call("DELETE", "/session");
  forget();
  location.replace("/");
}

export function Account() {
  const { user } = useSession();
  const [changed, setChanged] = useState(false);
  async function change({ again, ...body }) {
    setChanged(false);
    if (again !== body.new) throw new Error("The two new passwords differ.");
    await call("PUT", "/session/password", body);
    setChanged(true);
  }
  const fresh = { type: "password", autocomplete: "new-password", minlength: 12 };
  return html`
    <${Page}
      title="Your account"
      lead="Signed in as ${user.name}."
      actions=${html`<${Action} work=${signOut}>Sign out<//>`}
    >
      ${
        user.has_password &&
        html`
          <div class="slim">
            <${Card} title="Change your password" lead="This signs your other browsers out.">
              <${ShortForm} work=${change} submit="Change password">
                <${Entry}
                  label="Current password"
                  name="current"
                  type="password"
                  autocomplete="current-password"
                />
                <${Entry}
                  label="New password"
                  name="new"
                  help="At least 12 characters."
                  ...${fresh}
                />
                <${Entry} label="New password again" name="again" ...${fresh} />
              <//>
              ${changed && html`<p role="status">Your password is changed.</p>`}
            <//>
          </div>
        `
      }
    <//>
  `;
}
