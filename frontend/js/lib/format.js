// Counts, sizes and times as people read them. Results are worded by the server.

export const TIME_UNITS = ["day", "week", "month", "year"];

export const whole = (number) => Math.round(number).toLocaleString("en");

export const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

export function bytes(size) {
  const power = Math.min(4, Math.floor(Math.log2(size || 1) / 10));
  const amount = Number((size / 1024 ** power).toPrecision(3));
  return `${amount} ${["bytes", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function roughly(seconds) {
  if (seconds < 7.5) return "a few seconds";
  if (seconds < 57.5) return `about ${5 * Math.round(seconds / 5)} seconds`;
  if (seconds < 5400) return `about ${count(Math.round(seconds / 60), "minute")}`;
  return `about ${count(Math.round(seconds / 3600), "hour")}`;
}

export const when = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
