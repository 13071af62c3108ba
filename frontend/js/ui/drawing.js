import { html, useState } from "../lib/preact.js";

/** An image that the server draws. The old one stays in view while a new `src` loads. */
export function Drawing({ src, alt }) {
  const [state, setState] = useState("waiting");
  return html`
    <div class="drawing ${state}">
      <img
        src=${src}
        alt=${alt}
        onLoad=${() => setState("drawn")}
        onError=${() => setState("failed")}
      />
      ${state === "failed" && html`<p class="muted">This figure could not be drawn.</p>`}
    </div>
  `;
}
