// What a form's order would do: how its shares fall, and how a rain fits its crowd.
import { api } from "./api.js";
import { Facts, Loaded, Notice } from "./components.js";
import { money, number, percent } from "./format.js";
import { useLoad } from "./load.js";
import { fittingChance } from "./order.js";
import { terms } from "./packet-parts.js";
import { fill, texts } from "./texts.js";
import { html, useEffect, useState } from "./view.js";

/** @typedef {import("./order.js").Order} Order */
/** @typedef {{ low: number, width: number, counts: number[], high: number, median: number }} Histogram */

const typingPauseMs = 300;
const userRate = 20;

const t = texts({
  waiting: ["填写金额和个数后，可预览金额分布", "Enter an amount and shares to see how they fall."],
  histogram: ["单个红包的金额分布", "How the shares fall"],
  mean: ["平均", "Average"],
  median: ["中位数", "Median"],
  range: ["模拟范围", "Range in a trial"],
  load: ["预计每秒请求", "Requests a second"],
  tooHigh: [
    "概率高于建议值 {chance}：预算不会超支，但中奖的人要争抢名额，连点和脚本会占便宜。",
    "This is above the fitting {chance}. The budget holds, but lucky drops compete for shares, which favours scripts.",
  ],
  leftOver: ["按预计人数，红包可能发不完，剩余预算会自动退回。", "This crowd is unlikely to win every share. The rest of the budget comes back."],
  tooFast: ["每人每秒掉落 20 个及以上会触发默认限流，请减少掉落个数或延长时长。", "20 drops a second reach the default rate limit of a user. Use fewer drops or a longer rain."],
});

/** @param {{ histogram: Histogram, currency: string }} props */
function Bars({ histogram: { low, width, counts, high }, currency }) {
  const [tallest, all] = [Math.max(...counts), counts.reduce((sum, count) => sum + count)];
  const from = (/** @type {number} */ bar) => money(low + bar * width, currency);
  return html`
    <div class="histogram">
      <div role="img" aria-label=${t.histogram}>
        ${counts.map((count, bar) => html`<i title="≥ ${from(bar)}: ${percent(count / all)}" style=${{ height: `${(100 * count) / tallest}%` }} />`)}
      </div>
      <p class="row between hint"><span>${from(0)}</span><span>${money(Math.min(high, low + counts.length * width - 1), currency)}</span></p>
    </div>`;
}

/** @param {{ order: Order }} props */
function Trial({ order: { sender_id, currency, amount, count, split, min_amount, max_amount } }) {
  const typed = { sender_id, currency, amount, count, split, min_amount, max_amount };
  const [body, setBody] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setBody(typed), typingPauseMs);
    return () => clearTimeout(timer);
  }, Object.values(typed));
  const load = useLoad(() => api("POST", "/preview", { body }), [body]);
  const show = (/** @type {number} */ minor) => money(minor, body.currency);
  /** @param {Histogram} histogram */
  function draw(histogram) {
    const facts = [
      [t.mean, show(Math.round(body.amount / body.count))],
      [t.median, show(histogram.median)],
      [t.range, `${show(histogram.low)} – ${show(histogram.high)}`],
    ];
    return html`<${Bars} histogram=${histogram} currency=${body.currency} /><${Facts} items=${facts} />`;
  }
  return html`<${Loaded} load=${load}>${draw}<//>`;
}

/** @param {{ order: Order | undefined }} props without an order while its amounts are not valid */
export const SplitForecast = ({ order }) =>
  html`<div class="stack trial">${order ? html`<${Trial} order=${order} />` : html`<p class="hint placeholder">${t.waiting}</p>`}</div>`;

/** @param {{ order: Order, crowd: import("./order.js").Crowd }} props */
export function CrowdForecast({ order: { count, win_chance: chance = 0 }, crowd }) {
  if (!chance) return null;
  const fitting = fittingChance(count, crowd.catches);
  const mostWins = Math.min(crowd.catches * chance, crowd.players * crowd.max_wins_per_user);
  const requests = crowd.catches / crowd.duration;
  const warnings = [chance > fitting * 1.05 && fill(t.tooHigh, { chance: percent(fitting) }), mostWins < count * 0.9 && t.leftOver, crowd.drops / crowd.duration >= userRate && t.tooFast];
  const facts = [
    [terms.chance, html`<b class="chance">${percent(chance)}</b>`],
    [t.load, requests > 0 && number(Math.ceil(requests))],
  ];
  return html`<div class="stack crowd"><${Facts} items=${facts} />${warnings.map((warning) => warning && html`<${Notice} tone="warn">${warning}<//>`)}</div>`;
}
