import { ApiError } from "../console/api.js";
import { Card, Empty, Loaded } from "../console/components.js";
import { useLoad } from "../console/load.js";
import { texts } from "../console/texts.js";
import { html, useState } from "../console/view.js";
import { chooseLanguage, language } from "../shared/language.js";
import { render } from "../vendor/preact.js";
import { apiKey, call } from "./api.js";
import { Board } from "./board.js";
import { Crowd } from "./crowd.js";
import { OfferForm } from "./offer.js";
import { Phones } from "./phones.js";

/** @typedef {import("./offer.js").Game} Game */

const t = texts({
  title: ["红包体验场", "Hongbao playground"],
  lead: ["真实的服务，虚拟的钱。演示结束后数据自动清空。", "The real service, with play money. Its data goes when the demo stops."],
  otherLanguage: ["English", "中文"],
  games: ["玩法", "Things to try"],
  packet: ["发红包", "Packet"],
  rain: ["红包雨", "Rain"],
  crowd: ["多人同抢", "Crowd"],
  packetIdle: ["发一个红包，换不同的人来拆", "Send a packet, then open it as different people"],
  rainIdle: ["下一场红包雨，亲手接红包", "Start a rain, then catch what falls"],
  crowdIdle: ["让一群人同时开抢，看看谁手气最好", "Let a crowd grab at once, and see who got what"],
  packetHint: ["每台手机里都是用户实际看到的页面。", "Each phone shows the very page that your users get."],
  rainHint: ["倒计时结束后，点击落下的红包。", "After the countdown, tap the envelopes."],
  crowdHint: ["每位模拟用户单独发起一次请求。", "Each simulated user makes a request of their own."],
  noKey: ["请使用终端里的链接打开", "Open the link from your terminal"],
  noKeyHint: ["hongbao demo 每次启动都会输出一个带密钥的新链接。", "Each run of hongbao demo prints a new link, with its key."],
});

const games = /** @type {const} */ (["packet", "rain", "crowd"]);
const icons = /** @type {const} */ ({ packet: "packet", rain: "rain", crowd: "user" });

/** @param {{ game: Game, hidden: boolean }} props */
function Play({ game, hidden }) {
  const [round, setRound] = useState(/** @type {import("./offer.js").Round | null} */ (null));
  const packet = round?.packet;
  return html`
    <div class="play" data-game=${game} hidden=${hidden}>
      <div class="side">
        <${OfferForm} game=${game} onSent=${setRound} />
        ${packet && game !== "crowd" && html`<${Board} key=${packet.id} packet=${packet} />`}
      </div>
      <div class="stage" key=${packet?.id}>
        ${!round && html`<${Card}><${Empty} icon=${icons[game]} title=${t[`${game}Idle`]} hint=${t[`${game}Hint`]} /><//>`}
        ${round && html`<${game === "crowd" ? Crowd : Phones} ...${round} />`}
      </div>
    </div>`;
}

function Games() {
  const [current, setCurrent] = useState(/** @type {Game} */ ("packet"));
  return html`
    <div class="games" role="group" aria-label=${t.games}>
      ${games.map((game) => html`<button type="button" name=${game} aria-pressed=${game === current} onClick=${() => setCurrent(game)}>${t[game]}</button>`)}
    </div>
    ${games.map((game) => html`<${Play} game=${game} hidden=${game !== current} />`)}`;
}

async function keyWorks() {
  try {
    return apiKey() !== "" && Boolean(await call("/wallets/alice"));
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) return false;
    throw error;
  }
}

function Playground() {
  const admitted = useLoad(keyWorks, []);
  return html`
    <header class="banner">
      <img src="/static/shared/icon.svg" alt="" />
      <div><h1>${t.title}</h1><p>${t.lead}</p></div>
      <button type="button" name="language" onClick=${() => chooseLanguage(language === "zh" ? "en" : "zh")}>${t.otherLanguage}</button>
    </header>
    <main>
      <${Loaded} load=${admitted}>
        ${(/** @type {boolean} */ works) => (works ? html`<${Games} />` : html`<${Card}><${Empty} icon="alert" title=${t.noKey} hint=${t.noKeyHint} /><//>`)}
      <//>
    </main>`;
}

document.title = t.title;
addEventListener("hashchange", () => location.reload()); // the link of a demo that was started again differs only in its key
render(html`<${Playground} />`, document.body);
