import { Screen } from "./components.js";
import { html } from "./view.js";

export const StatementsScreen = () => html`<${Screen} title="Statements" />`;
