import { Card, Failure } from "../console/components.js";
import { Field, submitting } from "../console/fields.js";
import { useAction } from "../console/load.js";
import { fill, texts } from "../console/texts.js";
import { parseWhole } from "../console/whole-number.js";
import { html, useState } from "../console/view.js";
import { parseAmount } from "../shared/money.js";
import { decimals, send, yuan } from "./api.js";

/** @typedef {"packet" | "rain" | "crowd"} Game */
/** @typedef {{ packet: import("./api.js").Packet, people: number }} Round */

const t = texts({
  amount: ["总金额", "Total"],
  yuan: ["元", "yuan"],
  count: ["红包个数", "Shares"],
  people: ["模拟人数", "Simulated users"],
  seconds: ["持续秒数", "Seconds"],
  message: ["祝福语", "Message"],
  greeting: ["恭喜发财，大吉大利", "Best wishes and good fortune"],
  split: ["分配方式", "Split"],
  double_mean: ["拼手气", "Lucky draw"],
  equal: ["平均分配", "Equal shares"],
  wild: ["大起大落", "Wild"],
  tooSmall: ["总金额至少为 {least}", "The total must be at least {least}."],
  packet: ["塞钱进红包", "Send the packet"],
  rain: ["开始下红包雨", "Start the rain"],
  crowd: ["开抢", "Let them grab"],
});

const maxCount = 1000;
const countdownMs = 4000;
const starts = {
  packet: { amount: "88.88", count: "3" },
  rain: { amount: "200", count: "40" },
  crowd: { amount: "888", count: "60" },
};

/** @param {number} duration */
const rainOf = (duration) => ({
  duration,
  drops: 2 * duration,
  win_chance: 0.6,
  max_wins_per_user: 2 * duration,
  opens_at: new Date(Date.now() + countdownMs).toISOString(),
});

/** @param {{ game: Game, onSent: (round: Round) => void }} props */
export function OfferForm({ game, onSent }) {
  const [typed, setTyped] = useState({ ...starts[game], people: "100", seconds: "15", message: "", split: "double_mean" });
  const { busy, error, run } = useAction();
  const amount = parseAmount(typed.amount, decimals);
  const count = parseWhole(typed.count, 1, maxCount);
  const people = parseWhole(typed.people, 1, maxCount);
  const seconds = parseWhole(typed.seconds, 3, 120);
  const amountError = amount.error ?? (amount.minor < (count.value ?? 0) && fill(t.tooSmall, { least: yuan(count.value ?? 0) }));

  async function submit() {
    if (amountError || !amount.minor || !count.value || !people.value || !seconds.value) return;
    const offer = { amount: amount.minor, count: count.value, split: typed.split, message: typed.message || t.greeting };
    const packet = await (game === "rain" ? send("/rains", { ...offer, ...rainOf(seconds.value) }) : send("/packets", offer));
    onSent({ packet, people: people.value });
  }
  /** @param {keyof typeof typed} name */
  const field = (name) => ({ name, label: t[name], value: typed[name], onValue: (/** @type {string} */ value) => setTyped((last) => ({ ...last, [name]: value })) });
  return html`
    <${Card}>
      <form class="offer" novalidate onSubmit=${submitting(() => run(submit))}>
        <${Field} ...${field("amount")} inputmode="decimal" unit=${t.yuan} error=${amountError} />
        <${Field} ...${field("count")} inputmode="numeric" error=${count.error} />
        ${game === "rain" && html`<${Field} ...${field("seconds")} inputmode="numeric" error=${seconds.error} />`}
        ${game === "crowd" && html`<${Field} ...${field("people")} inputmode="numeric" error=${people.error} />`}
        <${Field} ...${field("split")} options=${/** @type {const} */ (["double_mean", "equal", "wild"]).map((split) => [split, t[split]])} />
        ${game !== "crowd" && html`<${Field} ...${field("message")} maxlength="200" placeholder=${t.greeting} />`}
        <${Failure} error=${error} />
        <button type="submit" class="button primary" aria-busy=${busy}>${t[game]}</button>
      </form>
    <//>`;
}
