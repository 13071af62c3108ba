// Starts from the question.
import { addExample } from "../data/picker.js";
import { call, withQuery } from "../lib/api.js";
import { useApi } from "../lib/hooks.js";
import { html } from "../lib/preact.js";
import { go } from "../lib/router.js";
import { useMayEdit, useSession } from "../lib/session.js";
import { QUESTIONS } from "../questions/index.js";
import { useJobColumns } from "../results/job-columns.js";
import { Action } from "../ui/buttons.js";
import { ReadOnly } from "../ui/notice.js";
import { Card, Page } from "../ui/page.js";
import { Items } from "../ui/table.js";

const LEAD =
  "Link gene expression or genotypes to survival, and leave with a result that you can defend.";

export function Home() {
  const { project } = useSession();
  const recent = useApi(project && withQuery("/jobs", { project: project.id, limit: 5 }));
  const columns = useJobColumns(recent);
  const other = (kind) => html`
    <a class="card other" href="#/new/${kind}">
      <strong>${QUESTIONS[kind].title}</strong>
      <span class="muted">${QUESTIONS[kind].lead}</span>
    </a>
  `;
  return html`
    <${Page} title="What do you want to know?" lead=${LEAD}>
      ${
        useMayEdit()
          ? html`
              <div class="questions">
                ${["sample_size", "validation", "cutpoint"].map(
                  (kind) => html`<${MainQuestion} kind=${kind} />`,
                )}
              </div>
              <div class="pair">${["marker_size", "scoring"].map(other)}</div>
            `
          : html`<${ReadOnly} />`
      }
      ${
        recent.data?.total > 0 &&
        html`
          <${Card}
            title="Recent jobs"
            actions=${html`<a href="#/jobs">All jobs</a>`}
          >
            <${Items} label="Jobs" columns=${columns} items=${recent.data.items} />
          <//>
        `
      }
    <//>
  `;
}

function MainQuestion({ kind }) {
  const { project } = useSession();
  const { name, title, lead } = QUESTIONS[kind];
  async function runExample() {
    const { specs } = await addExample(project);
    const path = withQuery("/jobs", { name: `Example: ${name.toLowerCase()}` });
    go(`/jobs/${(await call("POST", path, specs[kind])).id}`);
  }
  return html`
    <section class="card" aria-label=${title}>
      <img src="img/${kind}.svg" alt="" width="240" height="96" />
      <h2>${title}</h2>
      <p class="muted">${lead}</p>
      <div class="actions">
        <a class="button primary" href="#/new/${kind}">Use my data</a>
        <${Action} work=${runExample}>Run an example<//>
      </div>
    </section>
  `;
}
