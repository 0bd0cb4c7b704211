// The list of claims, a page at a time, so that a packet of millions costs the same as one of ten.
import { call, packetId } from "../shared/api.js";
import { avatar, button, element } from "../shared/dom.js";
import { locale } from "../shared/language.js";
import { amountOf, hideWait, showWait } from "../shared/phone.js";
import { texts } from "./texts.js";

/**
 * @typedef {import("../shared/api.js").Packet} Packet
 * @typedef {{user_id: string, amount: number, claimed_at?: string}} Holder
 */

const pageSize = 20;
const timeFormat = new Intl.DateTimeFormat(locale, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });

/**
 * @param {Packet} packet
 * @param {Holder} claim
 * @param {string | undefined} me
 */
function row(packet, claim, me) {
  const isLuckiest = packet.count > 1 && claim.user_id === packet.luckiest?.user_id;
  return element("li", "",
    avatar(claim.user_id),
    element("div", "who",
      element("p", "", element("bdi", "", claim.user_id), claim.user_id === me && element("span", "me", texts.me)),
      claim.claimed_at && element("time", "", timeFormat.format(new Date(claim.claimed_at)))),
    element("div", "share", element("p", "", amountOf(packet, claim.amount)), isLuckiest && element("p", "luckiest", texts.luckiest)));
}

/**
 * Resolves once the first page is in it.
 * @param {Packet} packet
 * @param {string | undefined} me
 * @param {(error: unknown) => void} onFailure of a later page
 */
export async function claimList(packet, me, onFailure) {
  const list = element("ol", "");
  const more = button("more", texts.more, () => addPage().catch(onFailure));
  let cursor = "";

  async function addPage() {
    more.disabled = true;
    /** @type {{items: Holder[], next_cursor: string | null}} */
    const page = await call(`/v1/packets/${packetId}/claims?limit=${pageSize}${cursor}`, { onWait: showWait });
    hideWait();
    // The luckiest leads the list if the first page lacks them, and is then not shown twice.
    const { luckiest } = packet;
    const isOther = (/** @type {Holder} */ claim) => claim.user_id !== luckiest?.user_id;
    let shown = page.items;
    if (cursor) shown = shown.filter(isOther);
    else if (luckiest && shown.every(isOther)) shown = [luckiest, ...shown];
    list.append(...shown.map((claim) => row(packet, claim, me)));
    cursor = "&cursor=" + encodeURIComponent(page.next_cursor ?? "");
    more.hidden = !page.next_cursor;
    more.disabled = false;
  }

  await addPage();
  return list.childElementCount || packet.settling ? element("div", "", list, more) : element("p", "empty", texts.nobody);
}
