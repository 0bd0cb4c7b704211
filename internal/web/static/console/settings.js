import { Screen } from "./components.js";
import { html } from "./view.js";

export const SettingsScreen = () => html`<${Screen} title="Settings" />`;
