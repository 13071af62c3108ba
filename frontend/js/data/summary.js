// What the server has read from a dataset, under the choices in a spec's `dataset`.
import { useApi } from "../lib/hooks.js";
import { useRef } from "../lib/preact.js";

/** The summary, with the `choices` that it answers: they lag behind the form's. */
export function useSummary(ref) {
  const { data, ...state } = useApi(ref?.id && `/datasets/${ref.id}/summary`, ref);
  const answered = useRef();
  if (state.fresh) answered.current = ref;
  return { ...state, data: data && { ...data, choices: answered.current } };
}

/** The columns to offer. In one table with all, a numeric one may have been taken for a gene. */
export function columnsOf(summary) {
  if (!summary) return [];
  const own = summary.column_details.filter(({ kind }) => kind !== "identifier");
  const others = summary.matching.clinical_rows === null ? summary.feature_names : [];
  return [...own.map(({ name }) => name), ...others];
}

/** The columns that could be a covariate, a stratum or a cohort. */
export function clinicalColumns(summary) {
  const outcome = summary?.endpoints.flatMap(Object.values) ?? [];
  return columnsOf(summary).filter((name) => !outcome.includes(name));
}
