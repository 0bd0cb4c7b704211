import { Badge, Card, Loaded } from "../console/components.js";
import { useLoad } from "../console/load.js";
import { fill, texts } from "../console/texts.js";
import { html } from "../console/view.js";
import { call, yuan } from "./api.js";

/** @typedef {{ packet: import("./api.js").Packet, claims: { user_id: string, amount: number }[] }} Standing */

const t = texts({
  title: ["领取记录", "In the ledger"],
  progress: ["已领 {claimed}/{count} 个，共 {paid}/{amount}", "{claimed} of {count} claimed, {paid} of {amount}"],
  refunded: ["{amount} 已退回", "{amount} went back to the sender"],
  luckiest: ["手气最佳", "Luckiest"],
});

const refreshMs = 1000;

/** @param {Standing} standing */
function Claims({ packet, claims }) {
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const { user_id, amount } of claims) totals.set(user_id, (totals.get(user_id) ?? 0) + amount);
  const progress = fill(t.progress, { claimed: packet.claimed_count, count: packet.count, paid: yuan(packet.claimed_amount), amount: yuan(packet.amount) });
  return html`
    <div class="board">
      <progress max=${packet.count} value=${packet.claimed_count} aria-label=${progress} />
      <p class="hint">${progress}</p>
      <ul>
        ${[...totals].map(
          ([user, amount]) => html`
            <li><span>${user}</span>${packet.luckiest?.user_id === user && html`<${Badge} tone="warn">${t.luckiest}<//>`}<b>${yuan(amount)}</b></li>`,
        )}
      </ul>
      ${packet.refunded_amount > 0 && html`<p class="hint">${fill(t.refunded, { amount: yuan(packet.refunded_amount) })}</p>`}
    </div>`;
}

/** What the server has recorded, whatever the phones say. @param {{ packet: import("./api.js").Packet }} props */
export function Board({ packet: { id, kind } }) {
  const path = `/${kind}s/${id}`;
  const read = async () => ({ packet: await call(path), claims: (await call(`${path}/claims?limit=1000`)).items });
  return html`<${Card} title=${t.title}><${Loaded} load=${useLoad(read, [id], refreshMs)}>${Claims}<//><//>`;
}
