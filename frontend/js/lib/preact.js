// The one place that names the vendored libraries.
import htm from "../../vendor/htm/htm.mjs";
import { h } from "../../vendor/preact/preact.mjs";

export { createContext, render } from "../../vendor/preact/preact.mjs";
export * from "../../vendor/preact/hooks.mjs";

/** Templates put values in as text, never as markup, which is what keeps users' words inert. */
export const html = htm.bind(h);
