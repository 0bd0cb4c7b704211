import { Screen } from "./components.js";
import { html } from "./view.js";

export const ListsScreen = () => html`<${Screen} title="Lists" />`;
