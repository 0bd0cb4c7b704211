// When the user's own drops fall, on the server's clock.
import { clockDoubtMs, hasSlept, serverNow } from "../shared/clock.js";

/**
 * @typedef {import("../shared/api.js").Packet & {
 *   first_drop_at: string, duration: number, drops: number, win_chance: number, max_wins_per_user: number,
 *   my_claims?: import("../shared/api.js").Claim[],
 * }} Rain
 * @typedef {{drop: number, order: number, progress: number}} Falling order counts the drops shown; progress runs from 0 to 1
 */

const catchWindowMs = 5000;
const travelMs = 400; // for a tap to reach the server
const longestFallMs = 4200;
const mostDropsPerSecond = 20; // nobody may catch more, and a screen would not hold them

export class Schedule {
  /** @param {Rain} rain */
  constructor(rain) {
    this.opensAt = Date.parse(rain.opens_at);
    this.firstAt = Date.parse(rain.first_drop_at);
    this.durationMs = rain.duration * 1000;
    this.drops = rain.drops;
    this.stride = Math.ceil(rain.drops / rain.duration / mostDropsPerSecond);
    this.endsAt = this.dropAt(rain.drops - 1) + longestFallMs;
  }

  /** @param {number} drop */
  dropAt(drop) {
    return this.firstAt + Math.floor((this.durationMs * drop) / this.drops);
  }

  /** How long a drop is in the air: so short that a tap is in time even if the server is as far ahead as it can be. */
  get fallMs() {
    return Math.min(longestFallMs, catchWindowMs - travelMs - clockDoubtMs());
  }

  /** @param {number} drop */
  isGone(drop) {
    return hasSlept() || serverNow() - this.dropAt(drop) >= this.fallMs;
  }

  /** The drops in the air, oldest first. */
  falling() {
    const { fallMs, stride } = this;
    const now = serverNow();
    const oldest = Math.max(0, ((now - fallMs - this.firstAt) * this.drops) / this.durationMs);
    /** @type {Falling[]} */
    const found = [];
    for (let drop = Math.floor(oldest / stride) * stride; drop < this.drops && this.dropAt(drop) <= now; drop += stride) {
      if (!this.isGone(drop)) found.push({ drop, order: drop / stride, progress: (now - this.dropAt(drop)) / fallMs });
    }
    return found;
  }
}
