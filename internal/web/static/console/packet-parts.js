// What the screens of packets, rains and campaigns share.
import { Badge, Table } from "./components.js";
import { dateTime, money, number } from "./format.js";
import { Icon } from "./icons.js";
import { link } from "./router.js";
import { fill, texts } from "./texts.js";
import { html } from "./view.js";

/** @typedef {"packet" | "rain"} Kind */
/** @typedef {keyof typeof stateNames} State */

/**
 * @typedef {{ id: string, kind: Kind, state: State, sender_id: string, amount: number, currency: string, count: number,
 *   split: keyof typeof splitNames, min_amount: number, max_amount?: number, message: string, recipients?: string[], server_only: boolean,
 *   has_passphrase: boolean, campaign?: string, funding: string, metadata?: unknown, created_at: string, opens_at: string, expires_at: string,
 *   claimed_count: number, claimed_amount: number, refunded_amount: number, settling: boolean, finished_at?: string,
 *   luckiest?: { user_id: string, amount: number }, duration?: number, drops?: number, win_chance?: number, max_wins_per_user?: number }} Packet
 */

/** Reading packets hurries their settlement, which takes time from grabs. */
export const refreshMs = 10_000;

export const kinds = {
  packet: { section: "packets", ...texts({ one: ["红包", "Packet"], many: ["红包", "Packets"], create: ["发红包", "New packet"] }) },
  rain: { section: "rains", ...texts({ one: ["红包雨", "Rain"], many: ["红包雨", "Rains"], create: ["创建红包雨", "New rain"] }) },
};

export const stateNames = texts({
  scheduled: ["未开始", "Scheduled"],
  open: ["进行中", "Open"],
  paused: ["已暂停", "Paused"],
  finished: ["已抢完", "Finished"],
  expired: ["已结束", "Expired"],
  cancelled: ["已取消", "Cancelled"],
  frozen: ["已冻结", "Frozen"],
});

const stateTones = { scheduled: "info", open: "good", paused: "warn", finished: "plain", expired: "plain", cancelled: "plain", frozen: "bad" };

export const splitNames = texts({
  double_mean: ["拼手气（二倍均值）", "Lucky: up to twice the mean"],
  wechat: ["拼手气（仿微信）", "Lucky: like WeChat"],
  line_cut: ["拼手气（线段切割）", "Lucky: random cuts"],
  equal: ["等额均分", "Equal shares"],
  under_mean: ["一份大奖", "One jackpot"],
  wild: ["悬殊随机", "Wild: a few take most"],
});

/** The names of a packet's fields, in forms, tables and details alike. */
export const terms = texts({
  sender: ["出资账户", "Sender"],
  currency: ["币种", "Currency"],
  amount: ["总金额", "Amount"],
  count: ["红包个数", "Shares"],
  split: ["分配方式", "Split"],
  minAmount: ["单个最低", "Smallest share"],
  maxAmount: ["单个最高", "Largest share"],
  message: ["祝福语", "Message"],
  campaign: ["所属活动", "Campaign"],
  recipients: ["指定领取人", "Recipients"],
  passphrase: ["口令", "Passphrase"],
  opensAt: ["开始时间", "Opens"],
  duration: ["持续时长", "Duration"],
  drops: ["每人掉落个数", "Drops for each player"],
  chance: ["中奖概率", "Win chance"],
  maxWins: ["每人最多中奖", "Wins for each player"],
  state: ["状态", "State"],
  claimed: ["已领取", "Claimed"],
  refunded: ["已退回", "Refunded"],
  outstanding: ["待领取", "Outstanding"],
  seconds: ["秒", "s"],
});

const counted = texts({ one: ["1 个", "1 share"], many: ["{count} 个", "{count} shares"] });

/** @param {number} count */
export const shares = (count) => fill(count === 1 ? counted.one : counted.many, { count: number(count) });

/** @param {Packet} packet */
export const isLive = (packet) => ["scheduled", "open", "paused"].includes(packet.state);

/** @param {Packet} packet */
export const titleOf = (packet) => packet.message.trim() || kinds[packet.kind].one;

/** @param {Packet} packet */
export const linkTo = (packet) => link(kinds[packet.kind].section, packet.id);

/** @param {{ state: State }} props */
export const StateBadge = ({ state }) => html`<${Badge} tone=${stateTones[state]}>${stateNames[state]}<//>`;

/** @param {{ kind: Kind, plain?: boolean }} props */
export const NewButton = ({ kind, plain }) =>
  html`<a class="button ${plain ? "" : "primary"}" href=${link(kinds[kind].section, "new")}><${Icon} name="plus" />${kinds[kind].create}</a>`;

/** @param {{ packet: Packet }} props */
const Heading = ({ packet }) => html`
  <div class="packet-heading">
    <span class="emblem"><${Icon} name=${packet.kind} /></span>
    <div><a href=${linkTo(packet)}>${titleOf(packet)}</a><small>${[packet.sender_id, packet.campaign].filter(Boolean).join(" · ")}</small></div>
  </div>`;

/** @param {{ packet: Packet }} props */
const Progress = ({ packet: { claimed_count, count } }) => html`
  <div class="progress">${number(claimed_count)} / ${number(count)}<span><i style=${{ width: `${(100 * claimed_count) / count}%` }} /></span></div>`;

/** @type {{ label: string, cell: (packet: Packet) => import("./view.js").Children, numeric?: boolean }[]} */
const columns = [
  { label: terms.message, cell: (packet) => html`<${Heading} packet=${packet} />` },
  { label: terms.state, cell: (packet) => html`<${StateBadge} state=${packet.state} />` },
  { label: terms.count, cell: (packet) => html`<${Progress} packet=${packet} />` },
  { label: terms.claimed, numeric: true, cell: (packet) => money(packet.claimed_amount, packet.currency) },
  { label: terms.amount, numeric: true, cell: (packet) => money(packet.amount, packet.currency) },
  { label: terms.opensAt, numeric: true, cell: (packet) => dateTime(packet.opens_at) },
];

/** @param {{ packets: Packet[] }} props */
export const PacketTable = ({ packets }) => html`<${Table} columns=${columns} rows=${packets} />`;
