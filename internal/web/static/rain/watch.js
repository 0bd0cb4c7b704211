// When to read the rain again. Each tap's answer already tells of a pause or a cancel, so a page that plays never polls.
import { readPacket } from "../shared/api.js";
import { clockDoubtMs, hasSlept, sleep } from "../shared/clock.js";

/**
 * @typedef {import("./game.js").Game} Game
 * @typedef {import("./schedule.js").Rain} Rain
 */

const crowdReadsPerSecond = 5000;
const idleMs = 15_000;
const eagerMs = 3000;
const slowestMs = 60_000;
const vagueClockMs = 1000;

/** @param {import("../shared/api.js").Options} [options] */
export async function readRain(options) {
  return /** @type {Rain} */ (await readPacket("rain", options));
}

/**
 * The time over which to spread one read by everyone. A rain's chance is chosen to fit its crowd, and so gives it away.
 * @param {Rain} rain
 */
function spreadMs(rain) {
  const crowd = rain.count / (rain.win_chance * rain.drops);
  return Math.min(slowestMs, (1000 * crowd) / crowdReadsPerSecond);
}

/**
 * Reads the rain after a silence, which grows while nothing changes, until the rain ends for this user.
 * @param {Game} game
 */
export async function watch(game) {
  let [patience, luck] = [1, Math.random()];
  let wasPaused = game.isPaused;
  while (!game.ending) {
    if (game.isPaused !== wasPaused) [patience, wasPaused] = [1, game.isPaused];
    const isEager = game.isPaused || game.unanswered.size > 0;
    const usualMs = Math.max(isEager ? eagerMs : idleMs, spreadMs(game.rain));
    const silenceMs = Math.min(slowestMs, patience * (clockDoubtMs() > vagueClockMs ? 500 : usualMs)) * (1 + luck / 2);
    if (!document.hidden && (hasSlept() || performance.now() - game.heardAt > silenceMs)) {
      game.learn(await readRain());
      [patience, luck] = [patience * 1.5, Math.random()];
    }
    await sleep(250);
  }
}

/**
 * Checks the total against the ledger, which also knows of lost answers and of the user's other devices.
 * @param {Game} game
 * @param {import("../shared/api.js").Options} options
 */
export async function confirmTotal(game, options) {
  if (!game.isInDoubt) await sleep(Math.random() * spreadMs(game.rain));
  for (let pauseMs = 1000; ; pauseMs = Math.min(slowestMs, pauseMs * 1.5)) {
    game.learn(await readRain(options));
    if (!game.isInDoubt) return;
    await sleep(pauseMs * (1 + Math.random()));
  }
}
