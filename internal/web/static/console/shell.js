import { chooseLanguage, language } from "../shared/language.js";
import { api } from "./api.js";
import { Empty, Failure, Screen } from "./components.js";
import { HoldBanner } from "./hold-banner.js";
import { Icon } from "./icons.js";
import { useAction } from "./load.js";
import { link, route } from "./router.js";
import { menu } from "./screens.js";
import { session, startSession } from "./session.js";
import { texts } from "./texts.js";
import { html, useLayoutEffect, useRef, useState } from "./view.js";

const t = texts({
  product: ["红包控制台", "Hongbao"],
  menu: ["菜单", "Menu"],
  otherLanguage: ["English", "中文"],
  signOut: ["退出登录", "Sign out"],
  lost: ["页面不存在", "No such page"],
  lostHint: ["链接可能有误，请从菜单重新进入", "The link may be wrong. Choose a page from the menu."],
});

export const Brand = () => html`<span class="brand"><img src="/static/shared/icon.svg" alt="" />${t.product}</span>`;

const switchLanguage = () => chooseLanguage(language === "zh" ? "en" : "zh");

export const LanguageSwitch = () => html`<button type="button" class="button quiet" name="language" onClick=${switchLanguage}>${t.otherLanguage}</button>`;

const Lost = () => html`<${Screen} title=${t.lost}><${Empty} icon="search" title=${t.lostHint} /><//>`;

function Account() {
  const { operator, time_zone, version } = session.get();
  const { error, run } = useAction();
  return html`
    <div class="account">
      <${Failure} error=${error} />
      <div class="operator"><span class="avatar" aria-hidden="true">${[...operator][0]}</span><div><strong>${operator}</strong><small>${time_zone} · ${version}</small></div></div>
      <div class="row">
        <${LanguageSwitch} />
        <button type="button" class="button quiet" name="sign-out" onClick=${() => run(async () => startSession(await api("POST", "/logout")))}>${t.signOut}</button>
      </div>
    </div>`;
}

/** @param {{ hidden: boolean }} props */
export function Shell({ hidden }) {
  const { section, id, query } = route.use();
  const [open, setOpen] = useState(false);
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [section, id]);
  const current = menu.map((group) => group.entries.find((entry) => entry.section === section)).find(Boolean);
  return html`
    <div class="shell" hidden=${hidden}>
      <header class="sidebar ${open ? "open" : ""}">
        <div class="masthead">
          <${Brand} />
          <button type="button" class="button quiet" name="menu" aria-label=${t.menu} aria-expanded=${open} onClick=${() => setOpen(!open)}>
            <${Icon} name=${open ? "close" : "menu"} />
          </button>
        </div>
        <nav aria-label=${t.menu} onClick=${() => setOpen(false)}>
          ${menu.map(
            (group) => html`
              <p>${group.label}</p>
              ${group.entries.map((entry) => html`<a href=${link(entry.section)} aria-current=${entry === current ? "page" : null}><${Icon} name=${entry.icon} />${entry.label}</a>`)}`,
          )}
        </nav>
        <${Account} />
      </header>
      <main ref=${main} tabindex="-1">
        <${HoldBanner} />
        <${current?.screen ?? Lost} key="${section}/${id}" id=${id} query=${query} />
      </main>
    </div>`;
}
