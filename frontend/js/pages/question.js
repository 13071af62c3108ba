// Asks one question: a blank form, or one filled from a dataset, a signature or an earlier job.
import { OptionalName } from "../form/field.js";
import { useRefusal } from "../form/refusal.js";
import { Form } from "../form/scope.js";
import { NumberField } from "../form/typed.js";
import { call, withQuery } from "../lib/api.js";
import { useAction, useApi, useSettled } from "../lib/hooks.js";
import { useRemembered } from "../lib/memory.js";
import { html, useState } from "../lib/preact.js";
import { go, visit } from "../lib/router.js";
import { useMayEdit, useProjectOf, useSession } from "../lib/session.js";
import { QUESTIONS } from "../questions/index.js";
import { Launch } from "../questions/launch.js";
import { Pending, ReadOnly } from "../ui/notice.js";
import { Folded, Page } from "../ui/page.js";

export function Question({ kind, query }) {
  const { title, lead, start } = QUESTIONS[kind];
  const earlier = useApi(query.from && `/jobs/${query.from}`);
  const signature = useApi(query.signature && `/jobs/${query.signature}/signature`);
  useProjectOf(earlier.data);
  const needed = [useSession().kinds, query.from && earlier, query.signature && signature];
  const waiting = needed.find((each) => each && !each.data);
  const blank = {
    kind,
    ...start,
    ...(query.dataset && { dataset: { id: query.dataset } }),
    ...(query.log2 && { dataset: { log2: true } }),
    ...(query.marker && { markers: [query.marker] }),
    ...(query.cut && { cut: Number(query.cut) }),
    ...(query.upper_cut && { groups: 3, upper_cut: Number(query.upper_cut) }),
    ...(signature.data && { signature: signature.data }),
  };
  // A script that names no markers asks for a scan, whereas a blank form waits for names.
  const scan = kind === "cutpoint" && { markers: "all" };
  const spec = earlier.data ? { ...scan, ...earlier.data.request } : blank;
  let body = html`<${Draft} kind=${kind} start=${spec} />`;
  if (waiting) body = html`<${Pending} of=${waiting} />`;
  if (!useMayEdit()) body = html`<${ReadOnly} />`;
  const back = query.from ? [`#/jobs/${query.from}`, "The earlier run"] : ["#/", "Questions"];
  return html`<${Page} title=${title} lead=${lead} back=${back}>${body}<//>`;
}

/** A name by which to find a job again: what was asked, and of which data. */
function useUsualName({ kind, markers, dataset }) {
  const data = useApi(dataset?.id && `/datasets/${dataset.id}`).data;
  const few = Array.isArray(markers) && markers.length <= 3 && markers.join(", ");
  const subject = markers === "all" ? "Scan of every gene" : few || QUESTIONS[kind].name;
  return [subject, data?.name].filter(Boolean).join(" · ").slice(0, 200);
}

function Draft({ kind, start }) {
  const { kinds, project } = useSession();
  const [key] = useState(() => `${project.id} ${visit()}`);
  const [spec, update] = useRemembered(key, start);
  const [name, setName] = useRemembered(`${key} name`, "");
  const usualName = useUsualName(spec);
  const [empty, setEmpty] = useState({});
  const { ref, attempted, refuse } = useRefusal();
  const missing = Object.values(empty).filter(Boolean);
  const settled = useSettled(spec, 300);
  const due = useSettled(!missing.length, 300, false) && !missing.length;
  const check = useApi(due && "/jobs/check", settled);
  const [refused, setRefused] = useState();
  const submit = useAction(async () => {
    if (missing.length) return refuse();
    const { ok, errors } = await call("POST", "/jobs/check", spec);
    if (!ok) {
      setRefused({ spec, errors });
      return refuse();
    }
    const query = { name: name.trim() || usualName, project: project.id };
    const job = await call("POST", withQuery("/jobs", query), spec);
    go(`/jobs/${job.id}`);
  });
  const errors = refused?.spec === spec ? refused.errors : (check.data?.errors ?? []);
  const onMissing = (id, label) => setEmpty((old) => ({ ...old, [id]: label }));
  return html`
    <div class="question" ref=${ref}>
      <${Form}
        schema=${kinds.data[kind]}
        value=${spec}
        errors=${errors.filter(({ field }) => field)}
        ...${{ update, attempted, onMissing }}
      >
        <div class="steps"><${QUESTIONS[kind].form} /></div>
        <${Launch} label=${QUESTIONS[kind].run} ...${{ missing, check, submit }}>
          <${OptionalName} label="Name" usual=${usualName} value=${name} set=${setName} />
          <${Folded} title="Random seed">
            <${NumberField} name="seed" label="Seed" placeholder="Random" />
          <//>
        <//>
      <//>
    </div>
  `;
}
