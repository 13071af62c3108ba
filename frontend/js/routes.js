// Which page answers which address. Named groups and the query become the page's properties.
import { html } from "./lib/preact.js";
import { Account } from "./pages/account.js";
import { Compare } from "./pages/compare.js";
import { Dataset } from "./pages/dataset.js";
import { Datasets, NewDataset } from "./pages/datasets.js";
import { Home } from "./pages/home.js";
import { Job } from "./pages/job.js";
import { Jobs } from "./pages/jobs.js";
import { Marker } from "./pages/marker.js";
import { Project } from "./pages/project.js";
import { Projects } from "./pages/projects.js";
import { Question } from "./pages/question.js";
import { QUESTIONS } from "./questions/index.js";
import { Page } from "./ui/page.js";

const ID = "[\\w-]+";
const ROUTES = [
  ["/", Home],
  [`/new/(?<kind>${Object.keys(QUESTIONS).join("|")})`, Question],
  ["/jobs", Jobs],
  [`/jobs/(?<id>${ID})`, Job],
  [`/jobs/(?<id>${ID})/markers/(?<row>\\d+)`, Marker],
  [`/jobs/(?<id>${ID})/beside/(?<other>${ID})`, Compare],
  ["/datasets", Datasets],
  ["/datasets/new", NewDataset],
  [`/datasets/(?<id>${ID})`, Dataset],
  ["/projects", Projects],
  [`/projects/(?<id>${ID})`, Project],
  ["/account", Account],
];

export function pageAt({ path, query }) {
  for (const [pattern, page] of ROUTES) {
    const match = path.match(`^${pattern}$`);
    if (match) return html`<${page} ...${match.groups} query=${query} />`;
  }
  return html`<${Page} title="There is no such page"><a href="#/">Go to the start</a><//>`;
}
