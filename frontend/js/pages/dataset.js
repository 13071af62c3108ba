// What was read from an upload.
import { Matching, otherWarnings } from "../data/matching.js";
import { sizeOf } from "../data/picker.js";
import { OutcomePreview } from "../data/preview.js";
import { capital, count, when, whole } from "../lib/format.js";
import { useApi } from "../lib/hooks.js";
import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { useMayEdit, useProjectOf } from "../lib/session.js";
import { QUESTIONS } from "../questions/index.js";
import { useJobColumns } from "../results/job-columns.js";
import { RenameAndDelete } from "../ui/buttons.js";
import { Pairs } from "../ui/lists.js";
import { Pending, Warnings } from "../ui/notice.js";
import { Card, Page } from "../ui/page.js";
import { Items, Listed, useListing } from "../ui/table.js";

const BACK = ["#/datasets", "Datasets"];
const COLUMNS = [
  { label: "Column", cell: ({ name }) => name },
  { label: "Holds", cell: ({ kind }) => capital(kind) },
  { label: "Missing", numeric: true, cell: ({ missing }) => whole(missing) },
  {
    label: "Commonest values",
    minor: true,
    cell: ({ levels }) =>
      levels
        .filter((level) => level.count > 1)
        .slice(0, 6)
        .map((level) => `${level.value} (${level.count})`)
        .join(", "),
  },
];
const LOG2 =
  "The values look like untransformed counts or intensities. Each question offers to take their log2.";

export function Dataset({ id }) {
  const path = `/datasets/${id}`;
  const dataset = useApi(path);
  const summary = useApi(dataset.data && `${path}/summary`);
  const jobs = useListing("/jobs", { dataset: id });
  const jobColumns = useJobColumns(jobs);
  const editable = useMayEdit(dataset.data?.project);
  useProjectOf(dataset.data);
  if (!dataset.data)
    return html`<${Page} title="Dataset" back=${BACK}><${Pending} of=${dataset} /><//>`;
  const { name, created_at } = dataset.data;
  const actions = html`
    <${RenameAndDelete} what="dataset" name=${name} path=${path} onRenamed=${dataset.reload}>
      Its values are deleted for good, with the ${count(jobs.data?.total ?? 0, "job")} made from it.
    <//>
  `;
  const ask = (kind) => html`
    <a class="button" href=${link(`/new/${kind}`, { dataset: id })}>${QUESTIONS[kind].title}</a>
  `;
  return html`
    <${Page}
      title=${name}
      back=${BACK}
      lead="${sizeOf(dataset.data)} · ${when(created_at)}"
      actions=${editable && actions}
    >
      ${
        editable &&
        html`
          <${Card} title="Ask this dataset">
            <div class="actions">
              ${["sample_size", "validation", "cutpoint", "scoring"].map(ask)}
            </div>
          <//>
        `
      }
      ${
        summary.data
          ? html`<${Contents} dataset=${dataset.data} summary=${summary.data} />`
          : html`<${Pending} of=${summary} />`
      }
      ${
        jobs.data?.total > 0 &&
        html`
          <${Card} title="Jobs on this dataset">
            <${Listed} listing=${jobs} label="Jobs" columns=${jobColumns} />
          <//>
        `
      }
    <//>
  `;
}

function Contents({ dataset, summary }) {
  const { outcome, feature_names, features } = summary;
  const { time, start_date, end_date, time_unit, event, event_value } = outcome.choice;
  const read = {
    Files: Object.values(dataset.files).filter(Boolean).join(", "),
    [summary.genotypes ? "SNPs" : "Features"]:
      feature_names.join(", ") + (features > feature_names.length ? ", …" : ""),
    Checksum: html`<code>${dataset.checksum}</code>`,
  };
  const next = event ? "You confirm or change it" : "None was recognised. Choose its columns";
  const proposed = {
    "Follow-up": time ?? (start_date && `${start_date} to ${end_date}`),
    Unit: event && (time_unit ? `${time_unit}s` : "Not stated"),
    Status: event,
    "Event is": event && ([event_value ?? []].flat().join(", ") || "For you to say"),
  };
  return html`
    <div class="pair top-aligned">
      <${Card} title="What was read">
        <${Matching} matching=${summary.matching} />
        <${Warnings}
          items=${[...otherWarnings(summary), ...(summary.untransformed ? [LOG2] : [])]}
        />
        <${Pairs} of=${read} />
      <//>
      <${Card}
        title="Proposed outcome"
        lead=${`${next} when you ask a question.`}
      >
        <${Pairs} of=${proposed} />
        ${outcome.curve && html`<${OutcomePreview} id=${dataset.id} outcome=${outcome} />`}
      <//>
    </div>
    ${
      summary.columns.length > 0 &&
      html`
        <${Card} title="Clinical columns">
          <${Items} label="Clinical columns" columns=${COLUMNS} items=${summary.column_details} />
        <//>
      `
    }
  `;
}
