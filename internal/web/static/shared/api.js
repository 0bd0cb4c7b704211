// The API as a user's page calls it. Every request here is safe to repeat.
import { setClock, sleep } from "./clock.js";
import { token } from "./token.js";

/**
 * @typedef {{claim_id: string, user_id: string, amount: number, claimed_at: string, drop?: number}} Claim
 * @typedef {{outcome: string, user_id: string, amount?: number}} Result
 * @typedef {{
 *   kind: "packet" | "rain", state: string, sender_id: string, message: string, funding: string, has_passphrase: boolean,
 *   amount: number, currency: string, currency_decimals: number, count: number, claimed_count: number,
 *   claimed_amount: number, remaining_count: number, settling: boolean, opens_at: string, server_time: string,
 *   duration_ms?: number, luckiest?: {user_id: string, amount: number}, my_claim?: Claim,
 * }} Packet
 * @typedef {"offline" | "limited" | "busy"} Obstacle
 * @typedef {object} Options
 * @property {object} [body] makes it a POST
 * @property {(obstacle: Obstacle, waitMs: number) => void} [onWait] hears of each wait before another try
 * @property {() => boolean} [isTooLate] gives up, with the Refusal "too_late"
 */

const timeoutMs = 10_000;
const longestBackoffMs = 15_000;
const requestsPerSecond = 15; // a user may make 20

export const packetId = location.pathname.split("/")[2] ?? "";

/** An answer that asking again would not change. Its message is the problem's code. */
export class Refusal extends Error {}

/** @type {number[]} */
let sentAt = [];

/** Whether a request could leave now, within the user's rate. */
export function hasRoom() {
  sentAt = sentAt.filter((time) => performance.now() - time < 1000);
  return sentAt.length < requestsPerSecond;
}

/**
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<{answer?: any, obstacle?: Obstacle, waitMs?: number}>}
 */
async function attempt(path, body) {
  const askedAt = performance.now();
  sentAt.push(askedAt);
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), timeoutMs);
  let response, answer;
  try {
    response = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: { Authorization: "Bearer " + token, "Content-Type": "application/json" },
      body: body ? JSON.stringify(body) : null,
      cache: "no-store",
      signal: abort.signal,
    });
    if (response.status === 408 || response.status === 429 || response.status >= 500) {
      return { obstacle: response.status === 429 ? "limited" : "busy", waitMs: 1000 * Number(response.headers.get("Retry-After")) };
    }
    answer = await response.json();
  } catch {
    if (!response || response.ok) return { obstacle: "offline" };
  } finally {
    clearTimeout(timer);
  }
  if (!response.ok) throw new Refusal(answer?.code);
  if (answer.server_time) setClock(answer.server_time, askedAt);
  return { answer };
}

/**
 * Asks until the server has answered for certain.
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function call(path, { body, onWait, isTooLate } = {}) {
  if (!token) throw new Refusal("no_token");
  for (let backoffMs = 400; ; backoffMs = Math.min(2 * backoffMs, longestBackoffMs)) {
    while (!hasRoom()) await sleep(50);
    if (isTooLate?.()) throw new Refusal("too_late");
    const { answer, obstacle, waitMs } = await attempt(path, body);
    if (!obstacle) return answer;
    // At random, so that a crowd that was refused together does not come back together.
    const pauseMs = Math.max(waitMs || 0, backoffMs / 2) + (Math.random() * backoffMs) / 2;
    onWait?.(obstacle, pauseMs);
    await sleep(pauseMs);
  }
}

/**
 * Reads the packet or rain of the link. If it is of the other kind, goes to that page instead.
 * @param {Packet["kind"]} kind
 * @param {Options} [options]
 * @returns {Promise<Packet>}
 */
export async function readPacket(kind, options) {
  const packet = await call(`/v1/packets/${packetId}`, options);
  if (packet.kind === kind) return packet;
  history.replaceState(history.state, "", `/${packet.kind[0]}/${packetId}${location.search}`);
  location.reload();
  return new Promise(() => {});
}
