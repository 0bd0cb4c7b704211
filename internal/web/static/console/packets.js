import { Screen } from "./components.js";
import { html } from "./view.js";

export const PacketsScreen = () => html`<${Screen} title="Packets" />`;
export const RainsScreen = () => html`<${Screen} title="Rains" />`;
