// Sends a lab's files. A refusal stands beside the file or the option that would mend it.
import { field, OptionalName, Row } from "../form/field.js";
import { useRefusal } from "../form/refusal.js";
import { Form, Scope } from "../form/scope.js";
import { upload, withQuery } from "../lib/api.js";
import { percent } from "../lib/format.js";
import { useAction } from "../lib/hooks.js";
import { html, useState } from "../lib/preact.js";
import { useSession } from "../lib/session.js";
import { Failure, Pending } from "../ui/notice.js";
import { Folded } from "../ui/page.js";
import { ReadingOptions } from "./reading.js";

const FilePick = field(({ set, control }) => {
  // Choosing the same file again, after mending it, counts as a change only from empty.
  function clear({ target }) {
    target.value = "";
    set(undefined);
  }
  return html`
    <input
      type="file"
      ...${control}
      onClick=${clear}
      onChange=${({ target }) => set(target.files[0])}
    />
  `;
});
const NO_FILE = { field: "dataset.features", message: "Choose a file to upload." };

export function Upload({ onDone, buttons }) {
  const { project, kinds } = useSession();
  const [value, update] = useState({});
  const [title, setTitle] = useState("");
  const [sent, setSent] = useState(0);
  const { ref, attempted, refuse } = useRefusal();
  const send = useAction(async () => {
    if (!value.dataset?.features) return;
    const form = new FormData();
    for (const [name, given] of Object.entries(value.dataset)) {
      for (const item of [given].flat()) form.append(name, item);
    }
    form.append("name", title);
    setSent(0);
    onDone(await upload(withQuery("/datasets", { project: project.id }), form, setSent));
  });
  if (!kinds.data) return html`<${Pending} of=${kinds} />`;
  const schema = kinds.data.validation;
  const start = () => send.run().then(() => ref.current && refuse());
  const faults = attempted && !value.dataset?.features ? [NO_FILE] : (send.error?.errors ?? []);
  const errors = faults
    .map((fault) => ({ ...fault, field: `dataset.${fault.field?.replace("dataset.", "")}` }))
    .filter((fault) => fault.field.split(".")[1] in schema.$defs.DatasetRef.properties);
  return html`
    <div class="stack" ref=${ref}>
      <${Form} schema=${schema} ...${{ value, update, errors }}>
        <${Scope} name="dataset">
          <${Row}>
            <${FilePick}
              name="features"
              label="Expression or genotypes"
              help="A matrix, or one table that also holds the outcome: CSV, TSV, Excel, GEO series matrix, GCT or PLINK .raw. Text may be gzipped."
            />
            <${FilePick}
              name="clinical"
              label="Clinical table (optional)"
              help="Follow-up times and statuses, if they are in a file of their own. Patients are matched by identifier."
            />
          <//>
          <${Row}>
            <${OptionalName}
              label="Dataset name"
              usual=${value.dataset?.features?.name}
              value=${title}
              set=${setTitle}
            />
          <//>
          <${Folded} title="Reading options">
            <p class="muted">Most files need none of these. If one is needed, you will be told.</p>
            <${FilePick} name="samples" label="Sample table" />
            <${ReadingOptions} />
          <//>
        <//>
      <//>
      ${!errors.length && html`<${Failure} error=${send.error} />`}
      <div class="actions">
        <button type="button" class="primary" aria-busy=${send.busy} onClick=${start}>
          Upload
        </button>
        ${
          send.busy
            ? html`
                <span role="status">
                  ${sent < 1 ? `Sending: ${percent(sent)}` : "Reading the files…"}
                </span>
              `
            : buttons
        }
      </div>
    </div>
  `;
}
