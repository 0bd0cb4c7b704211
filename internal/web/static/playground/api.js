// The playground stands in for an integrator's server: it calls /v1 with the demo's API key.
import { ApiError } from "../console/api.js";
import { formatAmount } from "../shared/money.js";

/**
 * @typedef {{ id: string, kind: "packet" | "rain", state: string, amount: number, count: number, claimed_count: number,
 *   claimed_amount: number, refunded_amount: number, luckiest?: { user_id: string } }} Packet
 */

export const decimals = 2;
export const yuan = (/** @type {number} */ fen) => formatAmount(fen, decimals, "CNY");

export const apiKey = () => new URLSearchParams(location.hash.slice(1)).get("key") ?? "";

/**
 * Reads, or with a body posts.
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function call(path, body) {
  let response, answer;
  try {
    response = await fetch(`/v1${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${apiKey()}`, "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") },
      body: body ? JSON.stringify(body) : null,
    });
    answer = await response.json();
  } catch {
    throw new ApiError();
  }
  if (response.ok) return answer;
  throw new ApiError(response.status, answer.code, answer.detail);
}

/**
 * Tops the sender's wallet up first, so that the play money never runs out.
 * @param {"/packets" | "/rains"} path
 * @param {{ amount: number } & Record<string, unknown>} offer
 * @returns {Promise<Packet>}
 */
export async function send(path, offer) {
  await call("/wallets/alice/deposits", { amount: offer.amount, reference: "playground" });
  return call(path, { sender_id: "alice", ...offer });
}
