import { Screen } from "./components.js";
import { html } from "./view.js";

export const OverviewScreen = () => html`<${Screen} title="Overview" />`;
