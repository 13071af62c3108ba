import { API, call } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { Entry, ShortForm } from "../ui/buttons.js";
import { Notice } from "../ui/notice.js";

const SSO = new Map([
  [
    "refused",
    "Your institute knows you, but this server has no account for you. Ask its administrator.",
  ],
  ["failed", "Single sign-on did not work. Try again."],
]);

// The provider sends everyone back to the start, which would lose a link to a job.
const keepPlace = () => sessionStorage.setItem("place", location.hash);
const place = sessionStorage.getItem("place");
sessionStorage.removeItem("place");
if (place) history.replaceState(history.state, "", place);

export function SignIn({ session: { accounts, sso } }) {
  const trouble = SSO.get(new URLSearchParams(location.search).get("sso"));
  async function signIn(values) {
    // The whole printed link is as good as its token.
    const body = accounts ? values : { token: values.token.trim().split("token=").pop() };
    await call("POST", "/session", body);
    history.replaceState(history.state, "", `/${location.hash}`);
    location.reload();
  }
  return html`
    <main class="sign-in">
      <p class="brand">
        <img src="img/logo.svg" alt="" />
        Survalid
      </p>
      <div class="card">
        <h1>Sign in</h1>
        ${trouble && html`<${Notice} tone="error">${trouble}<//>`}
        ${
          sso &&
          html`
            <a class="button" href="${API}/sso/login" onClick=${keepPlace}>
              Sign in with your institute
            </a>
          `
        }
        <${ShortForm} work=${signIn} submit="Sign in">
          ${
            accounts
              ? html`
                  <${Entry}
                    label="Name"
                    name="name"
                    autocomplete="username"
                    autocapitalize="none"
                  />
                  <${Entry}
                    label="Password"
                    name="password"
                    type="password"
                    autocomplete="current-password"
                  />
                `
              : html`
                  <${Entry}
                    label="Link or token"
                    name="token"
                    type="password"
                    autocomplete="off"
                    help="Open the link that Survalid printed when it started, or paste it here."
                  />
                `
          }
        <//>
      </div>
    </main>
  `;
}
