import { render } from "../vendor/preact.js";
import { get } from "./api.js";
import { Loaded } from "./components.js";
import { useLoad } from "./load.js";
import { link, route } from "./router.js";
import { session, startSession } from "./session.js";
import { Shell } from "./shell.js";
import { SignIn } from "./sign-in.js";
import { html } from "./view.js";

const setUpToken = () => new URLSearchParams(location.hash.slice(1)).get("setup") ?? "";

function leaveSetUp() {
  if (setUpToken()) location.replace(link());
}

/** When a login expires the screen is only hidden, so a form or a half-sent rain is still there afterwards. */
function Console() {
  const { operator, expired } = session.use();
  route.use();
  const token = setUpToken();
  const gated = !operator || expired || token !== "";
  return html`
    ${gated && html`<${SignIn} key=${token} setUpToken=${token} onLeaveSetUp=${leaveSetUp} />`}
    ${operator && html`<${Shell} key="shell/${operator}" hidden=${gated} />`}`;
}

function App() {
  const started = useLoad(() => get("/session").then(startSession).then(() => true), []);
  return started.data ? html`<${Console} />` : html`<main class="gate"><div class="card"><${Loaded} load=${started} /></div></main>`;
}

render(html`<${App} />`, document.body);
