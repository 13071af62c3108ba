// The header and footer around every page.
import { html, useEffect, useErrorBoundary, useRef } from "./lib/preact.js";
import { go, useAddress } from "./lib/router.js";
import { useSession } from "./lib/session.js";
import { pageAt } from "./routes.js";
import { Notice } from "./ui/notice.js";

export function Shell() {
  const { project, version } = useSession();
  const address = useAddress();
  const main = useRef();
  const first = useRef(address);
  // A new page starts at its top, for the keyboard and screen readers too.
  useEffect(() => {
    if (address === first.current) return;
    scrollTo(0, 0);
    main.current.focus({ preventScroll: true });
  }, [address.hash]);
  return html`
    <header class="top">
      <button class="skip" onClick=${() => main.current.focus()}>Skip to the content</button>
      <${Navigation} path=${address.path} />
    </header>
    <main ref=${main} tabindex="-1">
      <${Guarded} key=${address.hash + project?.id}>${pageAt(address)}<//>
    </main>
    <footer>
      ${`Survalid ${version} · `}
      <a href="/docs">API reference</a>
    </footer>
  `;
}

function Guarded({ children }) {
  const [error] = useErrorBoundary(console.error);
  if (!error) return children;
  return html`<${Notice} tone="error">This page broke. Your jobs and data are safe: reload it.<//>`;
}

function Navigation({ path }) {
  const { accounts, user, projects, project, chooseProject } = useSession();
  const section = path.split("/")[1].replace("new", "");
  const item = (to, label) => {
    const current = to.split("/")[1] === section ? "page" : null;
    return html`<a href="#${to}" aria-current=${current}>${label}</a>`;
  };
  function switchProject(event) {
    chooseProject(event.target.value);
    go(section === "jobs" || section === "datasets" ? `/${section}` : "/");
  }
  return html`
    <a class="brand" href="#/">
      <img src="img/logo.svg" alt="" />
      Survalid
    </a>
    <nav aria-label="Main">
      ${item("/", "Questions")} ${item("/jobs", "Jobs")} ${item("/datasets", "Datasets")}
      ${accounts ? item("/projects", "Projects") : item(`/projects/${project.id}`, "Tokens")}
    </nav>
    ${
      accounts &&
      html`
        <div class="who">
          ${
            project &&
            html`
              <select aria-label="Current project" value=${project.id} onChange=${switchProject}>
                ${projects.map(({ id, name }) => html`<option value=${id}>${name}</option>`)}
              </select>
            `
          }
          ${item("/account", user.name)}
        </div>
      `
    }
  `;
}
