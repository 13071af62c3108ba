// Every page has an address after the #, so that links survive a reload.
import { withQuery } from "./api.js";
import { useEffect, useState } from "./preact.js";

export const link = (path, query = {}) => `#${withQuery(path, query)}`;

export function go(path, query) {
  location.hash = link(path, query);
}

export function useAddress() {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = () => setHash(location.hash);
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  const [path, query] = hash.slice(1).split("?");
  return { hash, path: path || "/", query: Object.fromEntries(new URLSearchParams(query)) };
}

/** Names this entry of the history: the same after Back or a reload, and new after a link. */
export function visit() {
  if (!history.state) history.replaceState(`${Date.now()}`, "");
  return history.state;
}
