import { store } from "./store.js";

/**
 * @typedef {object} Session
 * @property {string} operator empty when signed out
 * @property {string[]} senders
 * @property {Record<string, number>} currencies decimal places by code
 * @property {string} time_zone
 * @property {string} version
 * @property {number} clockLeadMs how far the server's clock is ahead of this one
 * @property {boolean} expired
 */

/** @type {Session} */
const signedOut = { operator: "", senders: [], currencies: {}, time_zone: "UTC", version: "", clockLeadMs: 0, expired: false };

export const session = store(signedOut);

/** @param {Partial<Session> & { server_time?: string }} answer of /session, /setup, /login or /logout */
export function startSession(answer) {
  const zone = answer.time_zone === "Local" && { time_zone: "UTC" }; // Go's name for its machine's zone means nothing here
  session.set({ ...signedOut, ...answer, ...zone, clockLeadMs: answer.server_time ? Date.parse(answer.server_time) - Date.now() : 0 });
}

export const serverNow = () => Date.now() + session.get().clockLeadMs;

export function defaultCurrency() {
  const codes = Object.keys(session.get().currencies);
  return codes.includes("CNY") ? "CNY" : (codes[0] ?? "CNY");
}

/** @param {string} currency */
export const decimalsOf = (currency) => session.get().currencies[currency] ?? 0;
