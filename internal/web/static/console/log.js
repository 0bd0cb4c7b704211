import { Screen } from "./components.js";
import { html } from "./view.js";

export const LogScreen = () => html`<${Screen} title="Log" />`;
