import { Screen } from "./components.js";
import { html } from "./view.js";

export const AuditScreen = () => html`<${Screen} title="Audit" />`;
