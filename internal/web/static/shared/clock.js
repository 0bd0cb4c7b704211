// The server's clock. An answer was stamped between asking and hearing, which bounds it from both sides.

let least = -Infinity;
let most = Infinity;
let deviceOffset = 0;

/**
 * @param {string} serverTime
 * @param {number} askedAt by performance.now()
 */
export function setClock(serverTime, askedAt) {
  const stamp = Date.parse(serverTime);
  const [low, high] = [stamp - performance.now(), stamp + 1 - askedAt];
  const agrees = low <= most && high >= least && !hasSlept();
  [least, most] = agrees ? [Math.max(least, low), Math.min(most, high)] : [low, high];
  deviceOffset = Date.now() - performance.now();
}

/** The server's time in milliseconds, never ahead of it. */
export const serverNow = () => performance.now() + least;

/** How far the server may be ahead of serverNow. */
export const clockDoubtMs = () => most - least;

/** On a sleeping phone performance.now() stands still, and the clock must be set again. */
export const hasSlept = () => Math.abs(Date.now() - performance.now() - deviceOffset) > 1000;

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Writes a wait as "0:09", "12:30" or "26:00:00".
 * @param {number} ms
 */
export function formatCountdown(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60].slice(seconds < 3600 ? 1 : 0);
  return parts.map((part, i) => String(part).padStart(i ? 2 : 1, "0")).join(":");
}
