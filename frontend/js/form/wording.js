// The server's messages name the spec's fields. On the page those fields go by their labels.
import { capital, percent } from "../lib/format.js";

export const LABELS = {
  censored_values: "Statuses that are events",
  clinical_columns: "Columns that are not genes",
  clinical_header_line: "Header line of the clinical table",
  clinical_id_column: "Patient column of the clinical table",
  clinical_sheet: "Sheet of the clinical table",
  date_order: "Order of dates",
  end_date: "End date",
  event_value: "Statuses that are events",
  features_in: "Each gene is",
  header_line: "Header line",
  id_column: "Column of names",
  last_contact: "Last contact",
  max_n: "Largest study to try",
  min_group: "Smallest group",
  missing_features: "If genes are missing",
  patient_column: "Patient column",
  sample_types: "TCGA sample types",
  start_date: "Start date",
  target_power: "Target power",
  time_unit: "Unit of time",
  upper_cut: "Upper cut",
};

// Quoted text is the user's own, and is matched only so as to be left alone.
const NAMES = new RegExp(`'[^']*'|"[^"]*"|\\b(${Object.keys(LABELS).join("|")})\\b`, "g");

export function plain(message) {
  const named = message.replace(NAMES, (text, name) => (name ? `“${LABELS[name]}”` : text));
  const text = named
    .replace(/^Input should/, "This should")
    .replace("Set log2 to true", "Tick log2 in the form");
  // A whole sentence that starts in lower case starts with a file's or a column's name.
  return /^[a-z]+ .*[^.]$/.test(text) ? capital(text) : text;
}

/** A limit on a share, for a field that is typed in per cent. */
export const inPercent = (message) =>
  message.replace(/(?<=^This should be .* )[\d.]+$/, (share) => percent(Number(share)));
