import { SIGNED_OUT } from "./lib/api.js";
import { useApi } from "./lib/hooks.js";
import { html, render, useEffect, useState } from "./lib/preact.js";
import { Session } from "./lib/session.js";
import { SignIn } from "./pages/sign-in.js";
import { Shell } from "./shell.js";
import { Pending } from "./ui/notice.js";

function App() {
  const session = useApi("/session");
  useEffect(() => addEventListener(SIGNED_OUT, session.reload), []);
  if (!session.data) return html`<main><${Pending} of=${session} /></main>`;
  if (!session.data.user) return html`<${SignIn} session=${session.data} />`;
  return html`<${SignedIn} session=${session.data} />`;
}

function SignedIn({ session }) {
  const listing = useApi("/projects?limit=1000");
  const kinds = useApi("/kinds");
  const [chosen, setChosen] = useState(localStorage.getItem("project"));
  if (!listing.data) return html`<main><${Pending} of=${listing} /></main>`;
  const projects = listing.data.items;
  const value = {
    ...session,
    kinds,
    projects,
    project: projects.find(({ id }) => id === chosen) ?? projects[0],
    reloadProjects: listing.reload,
    chooseProject(id) {
      localStorage.setItem("project", id);
      setChosen(id);
    },
  };
  return html`<${Session.Provider} value=${value}><${Shell} /><//>`;
}

render(html`<${App} />`, document.getElementById("app"));
