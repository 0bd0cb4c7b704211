// The opened packet: the user's amount, how far the packet has got, and its claims.
import { readPacket } from "../shared/api.js";
import { sleep } from "../shared/clock.js";
import { avatar, button, element } from "../shared/dom.js";
import { common } from "../shared/phone-texts.js";
import { amountOf, announce, hideWait, prize, showFailure, showScreen, showWait } from "../shared/phone.js";
import { claimList } from "./claims.js";
import { formatDuration, texts } from "./texts.js";

/** @typedef {import("../shared/api.js").Packet} Packet */

const settlingPauseMs = 3000;

/** @param {Packet} packet */
function progress(packet) {
  const { state, duration_ms: durationMs } = packet;
  let rest = texts.remaining(packet.remaining_count);
  if (durationMs !== undefined) rest = texts.goneIn(formatDuration(durationMs));
  if (state === "expired" || state === "cancelled") rest = texts.states[state];
  return element("div", "",
    element("h2", "", `${texts.opened(packet.claimed_count, packet.count)} · ${rest}`),
    element("p", "", `${amountOf(packet, packet.claimed_amount)} / ${amountOf(packet, packet.amount)}`));
}

/**
 * @param {Packet} packet
 * @param {{mine?: {user_id: string, amount: number}, isCurrent?: boolean}} known isCurrent spares a second read
 */
export function showDetails(packet, { mine, isCurrent }) {
  const claims = element("section", "claims", ...[1, 2, 3].map(() => element("div", "skeleton")));
  const refresh = button("refresh", texts.refresh, () => fill().catch(fail));

  /** @param {unknown} error */
  function fail(error) {
    if (!mine) return showFailure(error);
    hideWait(); // the amount stays in sight, whatever becomes of the list
    claims.replaceChildren(element("p", "empty", common.refusals.token_expired[1]));
  }

  /** @param {Packet} [current] */
  async function fill(current) {
    refresh.disabled = true;
    const latest = current ?? (await readPacket("packet", { onWait: showWait }));
    const list = await claimList(latest, mine?.user_id, fail);
    claims.replaceChildren(element("div", "progress", progress(latest), latest.state === "open" && refresh), list);
    refresh.disabled = latest.settling;
    if (latest.settling) sleep(settlingPauseMs * (1 + Math.random())).then(() => fill()).catch(fail);
  }

  showScreen("opened", element("article", "details",
    element("header", "",
      avatar(packet.sender_id),
      element("h1", "", element("bdi", "", texts.from(packet.sender_id))),
      element("p", "message", packet.message || common.greeting),
      mine && prize(packet, mine.amount),
      mine && isCurrent && element("p", "again", texts.alreadyWon)),
    claims));
  if (mine) announce(amountOf(packet, mine.amount));
  fill(isCurrent ? packet : undefined).catch(fail);
}
