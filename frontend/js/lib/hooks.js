// Loading, acting and waiting.
import { call } from "./api.js";
import { useEffect, useRef, useState } from "./preact.js";

/**
 * GET `path`, or POST `body` to it, and again whenever either changes. A null path loads nothing.
 * If only the query or the body changes, the last answer stays meanwhile, with `fresh` false.
 */
export function useApi(path, body) {
  const [round, setRound] = useState(0);
  const [answer, setAnswer] = useState({});
  const request = JSON.stringify([path, body, round]);
  const resource = path && path.split("?")[0];
  useEffect(() => {
    if (!path) return setAnswer({});
    const stop = new AbortController();
    const settle = (outcome) => stop.signal.aborted || setAnswer({ request, resource, ...outcome });
    call(body ? "POST" : "GET", path, body, stop.signal).then(
      (data) => settle({ data }),
      (error) => settle({ error }),
    );
    return () => stop.abort();
  }, [request]);
  const { data, error } = answer.resource === resource ? answer : {};
  return { data, error, fresh: answer.request === request, reload: () => setRound((n) => n + 1) };
}

/** Something that the user sets off. `run` ignores a second click while the first is at work. */
export function useAction(work) {
  const [state, setState] = useState({ busy: false });
  const working = useRef(false);
  async function run(...args) {
    if (working.current) return;
    working.current = true;
    setState({ busy: true });
    try {
      await work(...args);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error });
    }
    working.current = false;
  }
  return { ...state, run };
}

/** `value`, once it has stopped changing for a moment. */
export function useSettled(value, milliseconds, first = value) {
  const [settled, setSettled] = useState(first);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(() => value), milliseconds);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
