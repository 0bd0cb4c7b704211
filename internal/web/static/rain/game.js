// One user's rain: what they have tapped and won, and what the server last said.
import { Refusal, call, hasRoom, packetId } from "../shared/api.js";
import { serverNow } from "../shared/clock.js";
import { hideWait, showWait } from "../shared/phone.js";
import { Schedule } from "./schedule.js";

/**
 * @typedef {import("./schedule.js").Rain} Rain
 * @typedef {import("../shared/api.js").Result} Result
 * @typedef {"over" | "sold_out" | "cancelled" | "limit_reached"} Ending
 */

/** @type {Record<string, Ending | undefined>} by a rain's state or a catch's outcome */
const endingOf = { expired: "over", finished: "sold_out", sold_out: "sold_out", cancelled: "cancelled", limit_reached: "limit_reached" };

export class Game {
  /** @param {Rain} rain */
  constructor(rain) {
    this.rain = rain;
    this.schedule = new Schedule(rain);
    /** @type {Map<number, number>} amounts by drop, so that a win heard of twice counts once */
    this.wins = new Map();
    /** @type {Set<number>} */
    this.tapped = new Set();
    /** @type {Set<number>} taps that may have won, without our hearing of it */
    this.unanswered = new Set();
    /** @type {Ending | undefined} */
    this.toldEnding = undefined;
    this.isPaused = false;
    this.heardAt = 0;
    this.learn(rain);
  }

  get total() {
    return [...this.wins.values()].reduce((sum, amount) => sum + amount, 0);
  }

  get isAtCap() {
    return this.wins.size >= this.rain.max_wins_per_user;
  }

  /** @returns {Ending | undefined} */
  get ending() {
    return this.toldEnding ?? (serverNow() >= this.schedule.endsAt ? "over" : undefined) ?? (this.isAtCap ? "limit_reached" : undefined);
  }

  /** Whether there may be a win that the page has not heard of. */
  get isInDoubt() {
    return !this.isAtCap && (this.unanswered.size > 0 || this.rain.settling || this.toldEnding === "limit_reached");
  }

  /** The drops that can be caught now, oldest first. */
  falling() {
    return this.ending ? [] : this.schedule.falling().filter(({ drop }) => !this.tapped.has(drop));
  }

  /** @param {Rain} rain */
  learn(rain) {
    if (rain.state === "frozen") throw new Refusal("frozen");
    this.rain = rain;
    for (const { drop = 0, amount } of rain.my_claims ?? []) this.#win(drop, amount);
    if (endingOf[rain.state] && !rain.settling) this.unanswered.clear(); // no win can follow
    this.#hear(rain.state);
  }

  /**
   * Taps a drop, unless that would break the user's rate. The result is undefined if no answer came while the drop lasted.
   * @param {number} drop
   * @returns {Promise<Result | undefined> | undefined}
   */
  tap(drop) {
    if (!hasRoom() || this.schedule.isGone(drop)) return undefined;
    this.tapped.add(drop);
    this.unanswered.add(drop);
    return this.#catch(drop).finally(hideWait);
  }

  /** @param {number} drop */
  async #catch(drop) {
    /** @type {Result} */
    let result;
    try {
      result = await call(`/v1/rains/${packetId}/catch`, { body: { drop }, onWait: showWait, isTooLate: () => this.schedule.isGone(drop) });
    } catch (error) {
      if (error instanceof Refusal && error.message === "too_late") return undefined;
      throw error;
    }
    if (result.outcome === "not_allowed") throw new Refusal(result.outcome);
    if (result.outcome === "not_open") this.tapped.delete(drop); // another node's clock is behind
    if (result.amount) this.#win(drop, result.amount);
    this.unanswered.delete(drop);
    this.#hear(result.outcome);
    return result;
  }

  /**
   * @param {number} drop
   * @param {number} amount
   */
  #win(drop, amount) {
    this.wins.set(drop, amount);
    this.tapped.add(drop);
    this.unanswered.delete(drop);
  }

  /** @param {string} news a state or an outcome */
  #hear(news) {
    this.heardAt = performance.now();
    this.isPaused = news === "paused";
    this.toldEnding = endingOf[news] ?? this.toldEnding;
  }
}
