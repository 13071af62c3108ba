// What was typed or searched for, kept for as long as the tab lives.
import { useState } from "./preact.js";

const memory = new Map(JSON.parse(sessionStorage.getItem("memory")));

addEventListener("pagehide", () => {
  sessionStorage.removeItem("memory");
  try {
    sessionStorage.setItem("memory", JSON.stringify([...memory]));
  } catch {
    // Too large to keep, as a draft with a big file in it may be: forms then start afresh.
  }
});

export const forget = () => memory.clear();

/** State that is still there after a reload, or after going to another page and back. */
export function useRemembered(key, initial) {
  const [value, setValue] = useState(memory.get(key) ?? initial);
  memory.set(key, value);
  return [value, setValue];
}
