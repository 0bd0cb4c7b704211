import { Screen } from "./components.js";
import { html } from "./view.js";

export const UsersScreen = () => html`<${Screen} title="Users" />`;
