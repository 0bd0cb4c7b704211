// Sends confirmed orders, one round after another. Each keeps its body and its idempotency key until the operator has
// seen the outcome, across a reload too, so that carrying on after any failure never pays twice.
import { ApiError, api } from "./api.js";
import { kinds } from "./packet-parts.js";
import { session } from "./session.js";
import { store } from "./store.js";

/** @typedef {import("./packet-parts.js").Kind} Kind */

/**
 * @typedef {object} Dispatch
 * @property {string} key with a round's index, that round's idempotency key
 * @property {import("./order.js").Order[]} orders
 * @property {import("./packet-parts.js").Packet[]} sent
 * @property {boolean} doubtful whether the next order may have been carried out without our hearing of it
 */

const changes = store(0);

const slot = (/** @type {Kind} */ kind) => `hongbao.dispatch.${kind}.${session.get().operator}`;

/** @param {Kind} kind @returns {Dispatch | null} */
const stored = (kind) => JSON.parse(sessionStorage.getItem(slot(kind)) ?? "null");

/** @param {Kind} kind @param {Dispatch | null} dispatch */
function keep(kind, dispatch) {
  sessionStorage.setItem(slot(kind), JSON.stringify(dispatch));
  changes.set(changes.get() + 1);
}

/** @param {Kind} kind */
export function useDispatch(kind) {
  changes.use();
  return stored(kind);
}

/** @param {Kind} kind */
export const forget = (kind) => keep(kind, null);

/** @param {Kind} kind @param {Dispatch["orders"]} orders */
export function begin(kind, orders) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-"); // randomUUID is missing on plain HTTP
  return carryOn(kind, { key, orders, sent: [], doubtful: false });
}

/** Sends what is left. If the very first request is refused, nothing has happened, and nothing is kept. @param {Kind} kind @param {Dispatch} dispatch */
export async function carryOn(kind, dispatch) {
  const index = dispatch.sent.length;
  if (index === dispatch.orders.length) return;
  const headers = { "Idempotency-Key": `console-${dispatch.key}-${index}` };
  const stillWanted = () => stored(kind)?.key === dispatch.key;
  keep(kind, { ...dispatch, doubtful: true });
  /** @type {import("./packet-parts.js").Packet} */
  const packet = await api("POST", `/v1/${kinds[kind].section}`, { body: dispatch.orders[index], headers }).catch((error) => {
    const refused = error instanceof ApiError && error.status >= 400 && error.status < 500;
    if (refused && stillWanted()) keep(kind, index > 0 || dispatch.doubtful ? dispatch : null);
    throw error;
  });
  if (!stillWanted()) return;
  const next = { ...dispatch, sent: [...dispatch.sent, packet], doubtful: false };
  keep(kind, next);
  await carryOn(kind, next);
}
