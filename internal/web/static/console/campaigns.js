import { get } from "./api.js";
import { CampaignDetail } from "./campaign-detail.js";
import { Badge, Card, Empty, Loaded, Screen, Table } from "./components.js";
import { Field, submitting } from "./fields.js";
import { dateTime, money, number } from "./format.js";
import { useLoad } from "./load.js";
import { NewButton, isLive, terms } from "./packet-parts.js";
import { go, link } from "./router.js";
import { fill, texts } from "./texts.js";
import { html, useState } from "./view.js";

/** @typedef {import("./packet-parts.js").Packet} Packet */
/** @typedef {{ name: string, packets: Packet[] }} Campaign */

const scanned = 200;

const t = texts({
  title: ["活动", "Campaigns"],
  name: ["活动名称", "Campaign"],
  open: ["查看", "Open"],
  live: ["未结束", "Running"],
  over: ["已结束", "Over"],
  size: ["场次", "Rains and packets"],
  latest: ["最近创建", "Last added to"],
  none: ["暂无活动", "No campaigns here"],
  noneHint: ["创建红包或红包雨时填写“所属活动”，即可在这里汇总查看。", "Give packets and rains the same campaign name, and they are added up here."],
  partial: [
    "仅列出最近 {scanned} 个红包和 {scanned} 场红包雨所属的活动，更早的请按名称查看。",
    "These are the campaigns of the latest {scanned} packets and {scanned} rains. Open an older one by its name.",
  ],
});

/** A campaign is only a label, so they are found on the latest packets. */
async function findCampaigns() {
  /** @type {import("./load.js").Page<Packet>[]} */
  const pages = await Promise.all([get("/v1/rains", { limit: scanned }), get("/v1/packets", { limit: scanned })]);
  const packets = pages.flatMap((page) => page.items).sort((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at));
  const names = new Set(packets.flatMap((packet) => packet.campaign ?? []));
  return {
    campaigns: [...names].map((name) => ({ name, packets: packets.filter((packet) => packet.campaign === name) })),
    partial: pages.some((page) => page.next_cursor),
  };
}

/** @param {Packet[]} packets @param {"amount" | "claimed_amount"} field */
function totals(packets, field) {
  /** @type {Map<string, bigint>} */
  const sums = new Map();
  for (const packet of packets) sums.set(packet.currency, (sums.get(packet.currency) ?? 0n) + BigInt(packet[field]));
  return [...sums].map(([currency, sum]) => money(sum, currency)).join(" + ");
}

/** @type {{ label: string, cell: (campaign: Campaign) => import("./view.js").Children, numeric?: boolean, needsAll?: boolean }[]} */
const columns = [
  { label: t.name, cell: ({ name }) => html`<a href=${link("campaigns", name)}>${name}</a>` },
  { label: terms.state, needsAll: true, cell: ({ packets }) => (packets.some(isLive) ? html`<${Badge} tone="good">${t.live}<//>` : html`<${Badge}>${t.over}<//>`) },
  { label: t.size, numeric: true, needsAll: true, cell: ({ packets }) => number(packets.length) },
  { label: terms.claimed, numeric: true, needsAll: true, cell: ({ packets }) => totals(packets, "claimed_amount") },
  { label: terms.amount, numeric: true, needsAll: true, cell: ({ packets }) => totals(packets, "amount") },
  { label: t.latest, numeric: true, cell: ({ packets: [latest] }) => latest && dateTime(latest.created_at) },
];

/** @param {{ campaigns: Campaign[], partial: boolean }} found */
const listing = ({ campaigns, partial }) => html`
  ${
    campaigns.length
      ? html`<${Table} columns=${columns.filter((column) => !(partial && column.needsAll))} rows=${campaigns} />`
      : html`<${Empty} icon="campaign" title=${t.none} hint=${t.noneHint} />`
  }
  ${partial && html`<p class="hint">${fill(t.partial, { scanned })}</p>`}`;

function CampaignList() {
  const load = useLoad(findCampaigns, []);
  const [name, setName] = useState("");
  return html`
    <${Screen} title=${t.title} actions=${html`<${NewButton} kind="rain" />`}>
      <${Card}>
        <form class="filters" onSubmit=${submitting(() => go(link("campaigns", name.trim())))}>
          <${Field} name="campaign" label=${t.name} value=${name} onValue=${setName} />
          <button type="submit" class="button">${t.open}</button>
        </form>
        <${Loaded} load=${load}>${listing}<//>
      <//>
    <//>`;
}

/** @param {import("./router.js").ScreenProps} props */
export const CampaignsScreen = ({ id }) => (id ? html`<${CampaignDetail} name=${id} />` : html`<${CampaignList} />`);
