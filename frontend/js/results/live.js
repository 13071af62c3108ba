// A job as it changes.
import { API } from "../lib/api.js";
import { useApi } from "../lib/hooks.js";
import { useEffect, useState } from "../lib/preact.js";

export const isActive = (job) => job.status === "queued" || job.status === "running";

function useVisible() {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = () => setVisible(!document.hidden);
    document.addEventListener("visibilitychange", update);
    return () => document.removeEventListener("visibilitychange", update);
  }, []);
  return visible;
}

/** As `useApi`, and `offline` while the stream is down. `update` takes a newer copy of the job. */
export function useJob(id) {
  const loaded = useApi(`/jobs/${id}`);
  const [streamed, update] = useState();
  const [offline, setOffline] = useState(false);
  const gone = loaded.error?.status === 404;
  const job = gone ? undefined : (streamed ?? loaded.data);
  // A browser has only six connections to a server, so hidden tabs give theirs up.
  const following = useVisible() && Boolean(job) && isActive(job);
  useEffect(() => {
    if (!following) return;
    let source, timer;
    function connect() {
      source = new EventSource(`${API}/jobs/${id}/events`);
      source.onmessage = ({ data }) => {
        const latest = JSON.parse(data);
        if (!isActive(latest)) source.close();
        setOffline(false);
        update(latest);
      };
      source.onerror = () => {
        // A stream cannot say why it ended, so ask: the job or the session may be gone.
        source.close();
        update((latest) => latest ?? job);
        setOffline(true);
        loaded.reload();
        timer = setTimeout(connect, 2000);
      };
    }
    connect();
    return () => {
      source.close();
      clearTimeout(timer);
    };
  }, [following]);
  return { ...loaded, data: job, offline, update };
}
