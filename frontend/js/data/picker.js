// Chooses the dataset of the current scope: an earlier upload, a new one, or the example.
import { Select } from "../form/chosen.js";
import { GroupError, Labelled } from "../form/field.js";
import { useRequired, useScope } from "../form/scope.js";
import { plain } from "../form/wording.js";
import { call, withQuery } from "../lib/api.js";
import { count } from "../lib/format.js";
import { useApi } from "../lib/hooks.js";
import { html, useState } from "../lib/preact.js";
import { useSession } from "../lib/session.js";
import { Action } from "../ui/buttons.js";
import { Pending } from "../ui/notice.js";
import { Upload } from "./upload.js";

export const addExample = (project) =>
  call("POST", withQuery("/datasets/example", { project: project.id }));

export const sizeOf = ({ patients, features }) =>
  `${count(patients, "patient")}, ${count(features, "feature")}`;

export function DatasetPicker({ label = "Dataset" }) {
  const { project } = useSession();
  const { value, update, errors } = useScope();
  const listing = useApi(withQuery("/datasets", { project: project.id, limit: 1000 }));
  const [uploading, setUploading] = useState(false);
  const needed = useRequired(!value.id, label, "Choose a dataset, or upload one.");
  if (!listing.data) return html`<${Pending} of=${listing} />`;

  // Choices belong to one dataset, so another starts afresh. The first takes what a link has set.
  const choose = (id) => update((old) => (id ? { ...(!old?.id && old), id } : {}));
  function added(dataset) {
    listing.reload();
    choose(dataset.id);
    setUploading(false);
  }
  const example = html`
    <${Action}
      class="quiet"
      work=${() => addExample(project).then(({ dataset }) => added(dataset))}
    >
      Use the synthetic example
    <//>
  `;
  const { items } = listing.data;
  if (uploading || (!items.length && !value.id)) {
    const back = html`
      <button type="button" class="quiet" onClick=${() => setUploading(false)}>Cancel</button>
    `;
    return html`
      <${Upload} onDone=${added} buttons=${uploading ? back : example} />
      <${GroupError} error=${needed && "Upload the files first."} />
    `;
  }
  const fault = errors.find(({ field }) => field === "id" || field === "");
  const options = items.map((item) => [item.id, `${item.name} (${sizeOf(item)})`]);
  return html`
    <${Labelled} label=${label} error=${needed ?? (fault && plain(fault.message))}>
      ${(control) => html`
        <div class="with-button">
          <${Select}
            options=${options}
            none="Choose…"
            value=${value.id}
            set=${choose}
            control=${control}
          />
          <button type="button" onClick=${() => setUploading(true)}>Upload new files</button>
        </div>
      `}
    <//>
    ${!value.id && !items.some((item) => item.example) && html`<div>${example}</div>`}
  `;
}
