// Turns the running totals of /stats into rates.

/**
 * @typedef {object} Stats
 * @property {string} node
 * @property {string} time
 * @property {Record<string, number>} grabs by outcome
 * @property {number[]} latency_bounds
 * @property {number[]} latency_counts
 * @property {number} requests
 * @property {Record<string, boolean>} stores
 * @property {{ name: string, attended: boolean, backlog: number, oldest_at?: string, failures: number, last_error?: string }[] | null} sinks
 * @property {number | null} backlog_wins
 * @property {number} backlog_seconds
 * @property {number} frozen_packets
 * @property {boolean} held
 */

/** @typedef {Record<"grabs" | "wins" | "medianMs" | "p99Ms" | "backlog", number | null> & { at: number }} Sample null is unknown */

const keptMs = 5 * 60_000;
const longestGapMs = 30_000;

/** @param {Stats} stats */
export const grabCount = (stats) => Object.values(stats.grabs).reduce((sum, count) => sum + count, 0);

/** @param {number} quantile @param {Stats} before @param {Stats} after */
function latencyMs(quantile, before, after) {
  const rank = quantile * (after.requests - before.requests);
  if (rank <= 0) return null;
  let [lowerBound, lowerCount] = [0, 0];
  for (const [i, bound] of after.latency_bounds.entries()) {
    const count = (after.latency_counts[i] ?? 0) - (before.latency_counts[i] ?? 0);
    if (count >= rank) return 1000 * (lowerBound + ((bound - lowerBound) * (rank - lowerCount)) / (count - lowerCount));
    [lowerBound, lowerCount] = [bound, count];
  }
  return 1000 * lowerBound;
}

/** @param {Stats | undefined} before @param {Stats} after */
function rates(before, after) {
  const elapsedMs = before ? Date.parse(after.time) - Date.parse(before.time) : 0;
  if (!before || elapsedMs <= 0 || elapsedMs > longestGapMs) return { grabs: null, wins: null, medianMs: null, p99Ms: null };
  return {
    grabs: (1000 * (grabCount(after) - grabCount(before))) / elapsedMs,
    wins: (1000 * ((after.grabs.won ?? 0) - (before.grabs.won ?? 0))) / elapsedMs,
    medianMs: latencyMs(0.5, before, after),
    p99Ms: latencyMs(0.99, before, after),
  };
}

/** Each answer is held against the last of its own node, since a load balancer may pass each poll to another. */
export class Traffic {
  /** @type {Map<string, Stats>} */
  nodes = new Map();
  /** @type {Sample[]} */
  samples = [];

  /** @param {Stats} stats @param {number} at when it came, by one clock for all nodes */
  add(stats, at) {
    const sample = { at, backlog: stats.backlog_wins, ...rates(this.nodes.get(stats.node), stats) };
    this.samples = [...this.samples.filter((old) => old.at > at - keptMs && old.at < at), sample];
    this.nodes.set(stats.node, stats);
    for (const [node, last] of this.nodes) {
      if (Date.parse(stats.time) - Date.parse(last.time) > longestGapMs) this.nodes.delete(node);
    }
  }
}
