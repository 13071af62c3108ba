// Images that the server draws. They load one at a time, in the page's order: all at once, they
// would take every connection that the browser allows, and hold up whatever the user does next.
import { html, useEffect, useRef, useState } from "../lib/preact.js";

let queue = Promise.resolve();

/** The old image stays in view until a new `src` is drawn. */
export function Drawing({ src, alt }) {
  const [drawn, setDrawn] = useState({ state: "waiting" });
  const image = useRef();
  useEffect(() => {
    let wanted = true;
    queue = queue.then(async () => {
      const element = image.current;
      if (!wanted || !element) return;
      const state = await new Promise((resolve) => {
        element.onload = () => resolve("drawn");
        element.onerror = () => resolve("failed");
        element.src = src;
      });
      setDrawn({ state, src });
    });
    return () => (wanted = false);
  }, [src]);
  return html`
    <div class="drawing ${drawn.state}" aria-busy=${drawn.src !== src}>
      <img ref=${image} alt=${alt} />
      ${drawn.state === "failed" && html`<p class="muted">This figure could not be drawn.</p>`}
    </div>
  `;
}
