import { Screen } from "./components.js";
import { html } from "./view.js";

export const CampaignsScreen = () => html`<${Screen} title="Campaigns" />`;
