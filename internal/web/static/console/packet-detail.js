import { get } from "./api.js";
import { Badge, Card, Empty, Facts, Figures, Loaded, Notice, Pager, Screen, Settling, Table } from "./components.js";
import { dateTime, money, number, percent } from "./format.js";
import { useLoad, usePages } from "./load.js";
import { StateBadge, isLive, kinds, refreshMs, shares, splitNames, terms, titleOf } from "./packet-parts.js";
import { link } from "./router.js";
import { Share } from "./share.js";
import { Spending } from "./spending.js";
import { Steering } from "./steer.js";
import { fill, texts } from "./texts.js";
import { html, useEffect, useRef } from "./view.js";

/** @typedef {import("./packet-parts.js").Packet} Packet */
/** @typedef {{ user_id: string, amount: number, claimed_at: string }} Claim */

const shownRecipients = 20;

const t = texts({
  rules: ["详细信息", "Details"],
  share: ["分享", "Share"],
  claims: ["领取记录", "Claims"],
  noClaims: ["暂无领取记录", "No claims yet"],
  user: ["用户", "User"],
  amount: ["金额", "Amount"],
  time: ["领取时间", "Time"],
  luckiest: ["手气最佳", "Luckiest"],
  expires: ["截止时间", "Ends"],
  finished: ["抢完时间", "Finished"],
  required: ["需要", "Required"],
  funding: ["资金来源", "Funding"],
  external: ["外部资金", "External"],
  access: ["领取方式", "Access"],
  serverOnly: ["仅限服务端代领", "Only through your server"],
  inAll: ["… 共 {count} 人", "… {count} in all"],
  metadata: ["附加数据", "Metadata"],
  frozen: ["领取记录存在冲突，或因数据库回退而有待核实，资金已暂扣。请到“账目核对”查看原因。", "Its money is held: its wins conflict, or are in doubt. The audit says which."],
});

/** @param {string} user */
const userLink = (user) => html`<a href=${link("users", user)}>${user}</a>`;

/** @param {string[]} users */
const someOf = (users) => users.slice(0, shownRecipients).join(", ") + (users.length > shownRecipients ? fill(t.inAll, { count: number(users.length) }) : "");

/** @param {unknown} metadata */
const pretty = (metadata) => JSON.stringify(metadata, (_, value) => (typeof value === "bigint" ? String(value) : value), 2);

/** @param {Packet} p */
const factsOf = (p) => [
  [terms.sender, userLink(p.sender_id)],
  [t.funding, p.funding === "external" && t.external],
  [terms.campaign, p.campaign && html`<a href=${link("campaigns", p.campaign)}>${p.campaign}</a>`],
  [terms.opensAt, dateTime(p.opens_at)],
  [t.expires, dateTime(p.expires_at)],
  [t.finished, p.finished_at && dateTime(p.finished_at)],
  [t.luckiest, p.luckiest && html`${userLink(p.luckiest.user_id)} · ${money(p.luckiest.amount, p.currency)}`],
  [terms.split, splitNames[p.split]],
  [terms.minAmount, money(p.min_amount, p.currency)],
  [terms.maxAmount, p.max_amount && money(p.max_amount, p.currency)],
  [terms.duration, p.duration && `${number(p.duration)} ${terms.seconds}`],
  [terms.drops, p.drops && number(p.drops)],
  [terms.chance, p.win_chance && percent(p.win_chance)],
  [terms.maxWins, p.max_wins_per_user && number(p.max_wins_per_user)],
  [terms.passphrase, p.has_passphrase && t.required],
  [t.access, p.server_only && t.serverOnly],
  [terms.recipients, p.recipients && someOf(p.recipients)],
  [t.metadata, p.metadata !== undefined && html`<pre>${pretty(p.metadata)}</pre>`],
];

/** @param {Packet} p */
function figuresOf(p) {
  const rest = p.amount - p.claimed_amount - p.refunded_amount;
  return [
    { label: terms.amount, value: money(p.amount, p.currency), note: shares(p.count) },
    { label: terms.claimed, value: money(p.claimed_amount, p.currency), note: shares(p.claimed_count) },
    { label: terms.outstanding, value: money(rest, p.currency), note: percent(rest / p.amount) },
    { label: terms.refunded, value: money(p.refunded_amount, p.currency), note: percent(p.refunded_amount / p.amount) },
  ];
}

/** @param {{ packet: Packet }} props */
function Claims({ packet }) {
  const pages = usePages(`/v1/${kinds[packet.kind].section}/${packet.id}/claims`, { limit: 10 });
  const counted = useRef(packet.claimed_count);
  useEffect(() => {
    if (counted.current !== packet.claimed_count && !pages.next) pages.reload(); // a full page does not change
    counted.current = packet.claimed_count;
  }, [packet.claimed_count]);
  const isLuckiest = (/** @type {Claim} */ claim) => claim.user_id === packet.luckiest?.user_id && claim.amount === packet.luckiest.amount;
  const columns = [
    { label: t.user, cell: (/** @type {Claim} */ claim) => html`${userLink(claim.user_id)} ${isLuckiest(claim) && html`<${Badge} tone="warn">${t.luckiest}<//>`}` },
    { label: t.amount, numeric: true, cell: (/** @type {Claim} */ claim) => money(claim.amount, packet.currency) },
    { label: t.time, numeric: true, cell: (/** @type {Claim} */ claim) => dateTime(claim.claimed_at) },
  ];
  return html`
    <${Card} title=${t.claims}>
      <${Loaded} load=${pages}>
        ${() => (pages.data?.items.length ? html`<${Table} columns=${columns} rows=${pages.data.items} />` : html`<${Empty} icon="user" title=${t.noClaims} />`)}
      <//>
      <${Pager} pages=${pages} />
    <//>`;
}

/** @param {Packet} packet */
const body = (packet) => html`
  ${packet.state === "frozen" && html`<${Notice} tone="bad">${t.frozen}<//>`}
  <${Settling} when=${packet.settling} />
  <${Figures} items=${figuresOf(packet)} />
  <div class="columns">
    <div class="stack"><${Spending} packets=${[packet]} currency=${packet.currency} /><${Claims} packet=${packet} /></div>
    <div class="stack">
      <${Card} title=${t.rules}><${Facts} items=${factsOf(packet)} /><//>
      ${isLive(packet) && !packet.server_only && html`<${Card} title=${t.share}><${Share} packet=${packet} /><//>`}
    </div>
  </div>`;

/** @param {{ kind: import("./packet-parts.js").Kind, id: string }} props */
export function PacketDetail({ kind, id }) {
  const { section, one, many } = kinds[kind];
  /** @type {import("./load.js").Load<Packet>} */
  const load = useLoad(() => get(`/v1/${section}/${encodeURIComponent(id)}`), [id], refreshMs);
  const packet = load.data;
  return html`
    <${Screen} title=${packet ? titleOf(packet) : one} back=${{ href: link(section), label: many }}
      lead=${packet && html`<${StateBadge} state=${packet.state} /> <code>${packet.id}</code>`}
      actions=${packet && html`<${Steering} packet=${packet} onDone=${load.reload} />`}>
      <${Loaded} load=${load}>${body}<//>
    <//>`;
}
