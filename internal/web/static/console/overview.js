import { get } from "./api.js";
import { Card, Figures, Loaded, Screen } from "./components.js";
import { number } from "./format.js";
import { Alarms, Health } from "./health.js";
import { useLoad } from "./load.js";
import { NewButton } from "./packet-parts.js";
import { serverNow } from "./session.js";
import { fill, texts } from "./texts.js";
import { TimeChart } from "./time-chart.js";
import { Traffic, grabCount } from "./traffic.js";
import { html } from "./view.js";

const pollMs = 2000;

const t = texts({
  title: ["实时概览", "Overview"],
  lead: ["每 2 秒刷新", "Live, every 2 seconds"],
  node: ["节点 {node}", "node {node}"],
  nodes: ["共 {count} 个节点轮流应答，每个数据点只代表其中一个", "{count} nodes answer in turn, and each point is one node's"],
  grabs: ["每秒请求", "Grabs a second"],
  wins: ["每秒抢中", "Wins a second"],
  total: ["本节点累计 {count}", "{count} on this node"],
  p99: ["P99 耗时", "p99 latency"],
  medianIs: ["中位数 {time}", "median {time}"],
  idle: ["暂无请求", "no requests just now"],
  backlog: ["待入账", "Wins to settle"],
  oldest: ["最久已等待 {seconds} 秒", "oldest {seconds} s"],
  settled: ["已全部入账", "all settled"],
  unknown: ["暂时无法读取", "cannot be read just now"],
  traffic: ["抢红包流量", "Grabs and wins"],
  latency: ["响应耗时", "Latency"],
  median: ["中位数", "Median"],
  settlement: ["入账积压", "Settlement backlog"],
});

const traffic = new Traffic();

async function poll() {
  /** @type {import("./traffic.js").Stats} */
  const stats = await get("/stats");
  traffic.add(stats, serverNow());
  return stats;
}

const rate = (/** @type {number} */ value) => number(value, value < 10 ? 1 : 0);
const milliseconds = (/** @type {number} */ value) => `${rate(value)} ms`;
const orDash = (/** @type {number | null | undefined} */ value, format = rate) => (typeof value === "number" ? format(value) : "–");

/** @param {import("./traffic.js").Stats} stats */
function backlogNote({ backlog_wins, backlog_seconds }) {
  if (backlog_wins === null) return t.unknown;
  return backlog_wins > 0 ? fill(t.oldest, { seconds: number(backlog_seconds, 1) }) : t.settled;
}

/** @param {{ stats: import("./traffic.js").Stats }} props */
function Dashboard({ stats }) {
  const { samples } = traffic;
  const last = samples.at(-1);
  const times = samples.map((sample) => sample.at);
  /** @param {string} title @param {Partial<Record<keyof import("./traffic.js").Sample, string>>} labels */
  function chart(title, labels, format = rate) {
    const lines = Object.entries(labels).map(([name, label]) => ({ label, values: samples.map((sample) => sample[/** @type {keyof typeof labels} */ (name)]) }));
    return html`<${Card} title=${title}><${TimeChart} label=${title} times=${times} lines=${lines} format=${format} minSpanMs=${30_000} /><//>`;
  }
  const figures = [
    { label: t.grabs, value: orDash(last?.grabs), note: fill(t.total, { count: number(grabCount(stats)) }) },
    { label: t.wins, value: orDash(last?.wins), note: fill(t.total, { count: number(stats.grabs.won ?? 0) }) },
    { label: t.p99, value: orDash(last?.p99Ms, milliseconds), note: last?.medianMs ? fill(t.medianIs, { time: milliseconds(last.medianMs) }) : t.idle },
    { label: t.backlog, value: orDash(stats.backlog_wins), note: backlogNote(stats) },
  ];
  return html`
    <${Alarms} stats=${stats} />
    <${Figures} items=${figures} />
    <div class="grid">
      ${chart(t.traffic, { grabs: t.grabs, wins: t.wins })}
      ${chart(t.latency, { p99Ms: "P99", medianMs: t.median }, milliseconds)}
      ${chart(t.settlement, { backlog: t.backlog })}
      <${Health} stats=${stats} />
    </div>`;
}

export function OverviewScreen() {
  const load = useLoad(poll, [], pollMs);
  const lead = [t.lead, load.data && fill(t.node, load.data), traffic.nodes.size > 1 && fill(t.nodes, { count: traffic.nodes.size })];
  return html`
    <${Screen} title=${t.title} lead=${lead.filter(Boolean).join(" · ")} actions=${html`<${NewButton} kind="packet" plain /><${NewButton} kind="rain" />`}>
      <${Loaded} load=${load}>${(/** @type {import("./traffic.js").Stats} */ stats) => html`<${Dashboard} stats=${stats} />`}<//>
    <//>`;
}
