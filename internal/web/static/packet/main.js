// The packet page: read the packet, open it, show who got what.
import { Refusal, call, packetId, readPacket } from "../shared/api.js";
import { hideWait, showFailure, showWait } from "../shared/phone.js";
import { showDetails } from "./details.js";
import { showEnded, showSealed } from "./envelope.js";
import { texts } from "./texts.js";

/** @typedef {import("../shared/api.js").Packet} Packet */

/** @type {Record<string, keyof typeof texts.endings | undefined>} */
const endingOf = { finished: "sold_out", sold_out: "sold_out", expired: "expired", cancelled: "cancelled" };

async function load() {
  const packet = await readPacket("packet", { onWait: showWait });
  hideWait();
  const ending = endingOf[packet.state];
  if (packet.my_claim) return showDetails(packet, { mine: packet.my_claim, isCurrent: true });
  if (packet.state === "frozen") throw new Refusal("frozen");
  if (ending) return showEnded(packet, ending, () => showDetails(packet, {}));
  showSealed(packet, (envelope, passphrase) => open(packet, envelope, passphrase).catch(showFailure), () => load().catch(showFailure));
}

/**
 * @param {Packet} packet
 * @param {import("./envelope.js").Envelope} envelope
 * @param {string} passphrase
 */
async function open(packet, envelope, passphrase) {
  /** @type {import("../shared/api.js").Result} */
  const { outcome, user_id, amount = 0 } = await call(`/v1/packets/${packetId}/grab`, { body: { passphrase }, onWait: showWait });
  hideWait();
  const ending = endingOf[outcome];
  if (ending) return showEnded(packet, ending, () => showDetails(packet, {}));
  switch (outcome) {
    case "won":
    case "already_won": // after a lost answer, the first that the user hears of it
      await envelope.unseal();
      return showDetails(packet, { mine: { user_id, amount } });
    case "wrong_passphrase":
      return envelope.refusePassphrase();
    case "not_open":
      return load();
    default:
      throw new Refusal(outcome);
  }
}

document.title = texts.title;
load().catch(showFailure);
