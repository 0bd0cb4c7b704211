import { apiURL, get } from "./api.js";
import { Badge, Card, Empty, Figures, Loaded, Pager, Screen, Settling } from "./components.js";
import { CurrencyField } from "./currency-field.js";
import { money } from "./format.js";
import { Icon } from "./icons.js";
import { useLoad, usePages } from "./load.js";
import { maxRounds } from "./order.js";
import { PacketTable, isLive, refreshMs, terms } from "./packet-parts.js";
import { link } from "./router.js";
import { defaultCurrency, session } from "./session.js";
import { Spending } from "./spending.js";
import { SteerButton } from "./steer.js";
import { texts } from "./texts.js";
import { html, useState } from "./view.js";

/** @typedef {import("./packet-parts.js").Packet} Packet */
/** @typedef {Record<"funded" | "claimed" | "refunded" | "outstanding", number | bigint> & { currency: string, packet_count: number }} Statement */

const t = texts({
  campaigns: ["活动", "Campaigns"],
  download: ["下载对账单", "Download statement"],
  ended: ["已全部结束", "All ended"],
  changing: ["未结清，金额仍会变动", "Not all ended"],
  contents: ["场次与红包", "Rains and packets"],
  none: ["没有找到这个活动", "No such campaign"],
  noneHint: ["活动名称需完全一致，区分大小写。", "The name must match exactly, in letter case too."],
  thisPage: ["曲线仅包含下方本页的记录。", "The curve covers only the page of the list below."],
});

const cancelAll = texts({
  button: ["取消整个活动", "Cancel campaign"],
  title: ["取消整个活动？", "Cancel the whole campaign?"],
  body: [
    "所有未结束的红包和红包雨都将取消，未领取的金额退回出资账户，已领取的不受影响。此操作无法撤销。",
    "Every rain and packet in it that has not ended is cancelled, and what is unclaimed goes back. Wins are kept. This cannot be undone.",
  ],
  action: ["全部取消", "Cancel them all"],
});

/** @param {Statement} statement */
function figures({ funded, claimed, outstanding, refunded, currency }) {
  const amounts = { [terms.amount]: funded, [terms.claimed]: claimed, [terms.outstanding]: outstanding, [terms.refunded]: refunded };
  return html`<${Figures} items=${Object.entries(amounts).map(([label, amount]) => ({ label, value: money(amount, currency) }))} />`;
}

/** @param {{ name: string }} props */
export function CampaignDetail({ name }) {
  const path = `/v1/campaigns/${encodeURIComponent(name)}`;
  const pages = usePages(path, { limit: maxRounds }, refreshMs);
  const packets = /** @type {Packet[]} */ (pages.data?.items ?? []);
  const [chosen, choose] = useState("");
  const currencies = Object.keys(session.get().currencies);
  const currency = chosen || (packets[0]?.currency ?? defaultCurrency());
  /** @type {import("./load.js").Load<Statement>} */
  const statement = useLoad(() => get("/v1/statements", { campaign: name, currency }), [name, currency], refreshMs);
  const ended = statement.data && statement.data.outstanding === 0; // a campaign is never final: a packet can join it
  const paged = pages.previous ?? pages.next;
  function reload() {
    pages.reload();
    statement.reload();
  }
  const actions = html`
    <a class="button" name="statement" download="" href=${apiURL("/v1/statements", { campaign: name, currency, format: "csv" })}><${Icon} name="download" />${t.download}</a>
    ${(ended === false || paged || packets.some(isLive)) && html`<${SteerButton} verb="cancel" path=${path} question=${cancelAll} onDone=${reload} />`}`;
  const body = () => html`
    ${currencies.length > 1 && html`<div class="filters"><${CurrencyField} value=${currency} onValue=${choose} /></div>`}
    <${Settling} when=${pages.data?.settling} />
    <${Loaded} load=${statement}>${figures}<//>
    <${Spending} key=${currency} packets=${packets.filter((packet) => packet.currency === currency)} currency=${currency} note=${paged && t.thisPage} />
    <${Card} title=${t.contents}><${PacketTable} packets=${packets} /><${Pager} pages=${pages} /><//>`;
  const found = packets.length > 0;
  // The blank holds the badge's line, so that the buttons do not move from under the pointer.
  const lead = statement.data ? html`<${Badge} tone=${ended ? "good" : "info"}>${ended ? t.ended : t.changing}<//>` : "\u00a0";
  return html`
    <${Screen} title=${name} back=${{ href: link("campaigns"), label: t.campaigns }} actions=${found && actions} lead=${found && lead}>
      <${Loaded} load=${pages}>${found ? body : () => html`<${Card}><${Empty} icon="search" title=${t.none} hint=${t.noneHint} /><//>`}<//>
    <//>`;
}
