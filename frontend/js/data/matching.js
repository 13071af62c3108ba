// Who was in the files, and who was left out.
import { count, whole } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { Folded } from "../ui/page.js";

export function Matching({ matching: { samples, clinical_rows, matched, matched_on, dropped } }) {
  const how = matched_on.length ? `, by “${[...new Set(matched_on)].join("” and “")}”` : "";
  const sentence =
    clinical_rows === null
      ? `One table gave ${count(matched, "patient")}.`
      : `${count(matched, "patient")} matched between ${count(samples, "sample")} and ` +
        `${count(clinical_rows, "clinical row")}${how}.`;
  const group = ({ reason, count: size, identifiers }) => html`
    <${Folded} title="${whole(size)} left out, ${reason}">
      <p class="names">${identifiers.join(", ")}${size > identifiers.length && ", …"}</p>
    <//>
  `;
  return html`
    <p>${sentence} ${!dropped.length && "Nobody was left out."}</p>
    ${dropped.map(group)}
  `;
}

/** The warnings about the files, less those that the matching report and the log2 offer give. */
export const otherWarnings = ({ warnings, matching }) =>
  warnings.filter(
    (text) =>
      !text.includes("Set log2") && !matching.dropped.some(({ reason }) => text.includes(reason)),
  );
