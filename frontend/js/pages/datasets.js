import { Upload } from "../data/upload.js";
import { bytes, when, whole } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { go } from "../lib/router.js";
import { useMayEdit, useSession } from "../lib/session.js";
import { ReadOnly } from "../ui/notice.js";
import { Page } from "../ui/page.js";
import { Listed, Search, useListing } from "../ui/table.js";

const COLUMNS = [
  { label: "Name", cell: ({ id, name }) => html`<a href="#/datasets/${id}">${name}</a>` },
  { label: "Patients", numeric: true, cell: ({ patients }) => whole(patients) },
  { label: "Features", numeric: true, cell: ({ features }) => whole(features) },
  { label: "Size", numeric: true, minor: true, cell: ({ stored_bytes }) => bytes(stored_bytes) },
  { label: "Uploaded", minor: true, cell: ({ created_at }) => when(created_at) },
];

export function Datasets() {
  const listing = useListing("/datasets", { project: useSession().project?.id });
  const empty = listing.query.q ? "No dataset matches." : "No datasets yet.";
  const add =
    useMayEdit() && html`<a class="button primary" href="#/datasets/new">Upload files</a>`;
  return html`
    <${Page} title="Datasets" lead="Upload a cohort once, and ask it any question." actions=${add}>
      <div class="card">
        <div class="toolbar"><${Search} listing=${listing} label="Search datasets" /></div>
        <${Listed} listing=${listing} label="Datasets" columns=${COLUMNS} empty=${empty} />
      </div>
    <//>
  `;
}

export function NewDataset() {
  return html`
    <${Page}
      title="Upload files"
      back=${["#/datasets", "Datasets"]}
      lead="Use them as you have them: from GEO, cBioPortal, Xena or a colleague's workbook."
    >
      ${
        useMayEdit()
          ? html`
              <div class="card narrow">
                <${Upload} onDone=${({ id }) => go(`/datasets/${id}`)} />
              </div>
            `
          : html`<${ReadOnly} />`
      }
    <//>
  `;
}
