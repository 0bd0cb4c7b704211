import { get } from "./api.js";
import { Card, Empty, Loaded } from "./components.js";
import { money } from "./format.js";
import { useLoad } from "./load.js";
import { terms } from "./packet-parts.js";
import { texts } from "./texts.js";
import { TimeChart } from "./time-chart.js";
import { html, useRef } from "./view.js";

/** @typedef {import("./packet-parts.js").Packet} Packet */
/** @typedef {{ points: { at: string, amount: number }[] | null, estimated: boolean }} Spent */

const t = texts({
  title: ["预算消耗", "Budget spent"],
  nothing: ["还没有人领取", "Nothing spent yet"],
  estimated: ["领取人数较多，曲线按平均金额估算，终点为实际金额。", "With this many claims the curve is estimated. Its last point is exact."],
});

/** Adds several packets' running totals up into one, which starts from zero. @param {Spent[]} spendings */
function combine(spendings) {
  const steps = spendings.flatMap(({ points }) => (points ?? []).map(({ at, amount }, i) => ({ at: Date.parse(at), rise: amount - (points?.[i - 1]?.amount ?? 0) })));
  steps.sort((a, b) => a.at - b.at);
  const totals = new Map(steps[0] ? [[steps[0].at - 1, 0]] : []);
  let total = 0;
  for (const { at, rise } of steps) totals.set(at, (total += rise));
  const [first = 0, last = 0] = [steps[0]?.at, steps.at(-1)?.at];
  if (total) totals.set(last + Math.max(2000, (last - first) / 20), total); // a level end shows where it stands
  return { times: [...totals.keys()], values: [...totals.values()], estimated: spendings.some((spent) => spent.estimated) };
}

/** Reads a packet's curve again only when its claims have changed. @param {{ packets: Packet[], currency: string, note?: string }} props */
export function Spending({ packets, currency, note }) {
  const known = useRef(/** @type {Map<string, { claims: number, spent: Spent }>} */ (new Map())).current;
  const claimed = packets.filter((packet) => packet.claimed_count > 0);
  async function read() {
    for (const { id, claimed_count: claims } of claimed) {
      if (known.get(id)?.claims !== claims) known.set(id, { claims, spent: await get(`/spending/${id}`) });
    }
    return combine(claimed.flatMap(({ id }) => known.get(id)?.spent ?? []));
  }
  const versions = claimed.map((packet) => [packet.id, packet.claimed_count]);
  const load = useLoad(read, versions);
  const last = useRef(load.data);
  last.current = load.data ?? last.current; // stays up while the next is read
  const format = (/** @type {number} */ minor) => money(Math.round(minor), currency);
  const draw = (/** @type {ReturnType<typeof combine>} */ { times, values, estimated }) =>
    times.length === 0
      ? html`<${Empty} icon="overview" title=${t.nothing} />`
      : html`
          <${TimeChart} label=${t.title} times=${times} lines=${[{ label: terms.claimed, values }]} format=${format} />
          ${estimated && html`<p class="hint">${t.estimated}</p>`}`;
  return html`
    <${Card} title=${t.title}>
      <${Loaded} load=${{ ...load, data: last.current }}>${draw}<//>
      ${note && html`<p class="hint">${note}</p>`}
    <//>`;
}
