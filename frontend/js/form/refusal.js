import { useEffect, useRef, useState } from "../lib/preact.js";

/**
 * For a form that can be refused: `refuse()` unfolds every field in error and focuses the first.
 * Put `ref` on the element that holds the fields.
 */
export function useRefusal() {
  const ref = useRef();
  const [refusals, setRefusals] = useState(0);
  useEffect(() => {
    if (!refusals) return;
    const invalid = ref.current.querySelectorAll('[aria-invalid="true"], [data-invalid]');
    for (const details of ref.current.querySelectorAll("details")) {
      details.open ||= [...invalid].some((element) => details.contains(element));
    }
    invalid[0]?.focus({ preventScroll: true });
    invalid[0]?.scrollIntoView({ block: "center" });
  }, [refusals]);
  return { ref, attempted: refusals > 0, refuse: () => setRefusals((n) => n + 1) };
}
