import { Card, Failure, Figures } from "../console/components.js";
import { fill, texts } from "../console/texts.js";
import { html, useEffect, useState } from "../console/view.js";
import { call, yuan } from "./api.js";

/** @typedef {{ outcome: string, amount?: number }} Result */

const t = texts({
  title: ["谁抢到了多少", "Who got what"],
  won: ["抢到", "Won"],
  late: ["手慢了", "Too late"],
  paid: ["已发出", "Paid out"],
  of: ["共 {total}", "of {total}"],
  luckiest: ["手气最佳", "Luckiest"],
  failed: ["请求失败", "Failed"],
});

const nameOf = (/** @type {number} */ index) => `user${index + 1}`;

/** Sends every grab at once, in a random order, and shows the answers as they come. @param {import("./offer.js").Round} props */
export function Crowd({ packet, people }) {
  const [results, setResults] = useState(/** @type {(Result | undefined)[]} */ (Array.from({ length: people })));
  const [error, setError] = useState(/** @type {unknown} */ (undefined));
  useEffect(() => {
    const queue = results.map((_, index) => ({ index, place: Math.random() })).sort((a, b) => a.place - b.place);
    for (const { index } of queue) {
      call(`/packets/${packet.id}/grab`, { user_id: nameOf(index) })
        .catch((failure) => {
          setError(failure);
          return { outcome: "failed" };
        })
        .then((result) => setResults((last) => last.with(index, result)));
    }
  }, []);

  const amounts = results.map((result) => result?.amount ?? 0);
  const best = Math.max(...amounts);
  const done = results.every(Boolean);
  const luckiest = done && amounts.some((amount) => amount > 0 && amount < best - 1) ? amounts.indexOf(best) : -1; // equal shares have none
  const figures = [
    { label: t.won, value: amounts.filter(Boolean).length, note: fill(t.of, { total: people }) },
    { label: t.late, value: results.filter((result) => result?.outcome === "sold_out").length },
    { label: t.paid, value: yuan(amounts.reduce((sum, amount) => sum + amount)), note: fill(t.of, { total: yuan(packet.amount) }) },
    { label: t.luckiest, value: luckiest < 0 ? "—" : yuan(best), note: luckiest >= 0 && nameOf(luckiest) },
  ];
  /** @param {Result | undefined} result @param {number} index */
  function tile(result, index) {
    const look = index === luckiest ? "won luckiest" : (result?.outcome ?? "waiting");
    const text = !result ? "…" : result.amount ? yuan(result.amount) : result.outcome === "sold_out" ? t.late : t.failed;
    return html`<li class=${look} style=${{ "--luck": String((result?.amount ?? 0) / (best || 1)) }}><small>${nameOf(index)}</small><b>${text}</b></li>`;
  }
  return html`
    <${Card} title=${t.title}>
      <${Figures} items=${figures} />
      <${Failure} error=${error} />
      <ul class="crowd" aria-busy=${!done}>${results.map(tile)}</ul>
    <//>`;
}
