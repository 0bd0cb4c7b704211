import { Badge, Card, Facts, Notice } from "./components.js";
import { dateTime, number } from "./format.js";
import { link } from "./router.js";
import { fill, texts } from "./texts.js";
import { html } from "./view.js";

/** @typedef {import("./traffic.js").Stats} Stats */

const t = texts({
  stores: ["存储状态", "Stores"],
  sinks: ["事件投递", "Event sinks"],
  up: ["正常", "Healthy"],
  down: ["无法连接", "Unreachable"],
  failing: ["投递失败", "Failing"],
  unattended: ["无节点投递", "Unattended"],
  waiting: ["待投递 {count} 条，最早 {time}", "{count} waiting, since {time}"],
  noSinks: ["暂无投递目标。配置 Webhook、RabbitMQ 或 ActiveMQ 后，可在此查看投递状态。", "No sinks to show. A webhook, RabbitMQ or ActiveMQ appears here once it is configured."],
  frozen: [
    "有 {count} 个红包被冻结，资金已暂扣：它们的领取记录存在冲突，或因数据库回退而有待核实。",
    "Frozen packets: {count}. Their money is held: their wins conflict, or are in doubt since the database went back.",
  ],
  audit: ["前往账目核对", "Open the audit"],
  unreachable: ["无法连接：{stores}。部分请求可能失败。", "Cannot reach: {stores}. Some requests may fail."],
});

/** @type {Record<string, string>} */
const names = texts({
  ledger: ["账本数据库", "Ledger"],
  journal: ["领取日志库", "Journal"],
  redis: ["Redis", "Redis"],
  webhook: ["Webhook", "Webhook"],
  rabbitmq: ["RabbitMQ", "RabbitMQ"],
  activemq: ["ActiveMQ", "ActiveMQ"],
});

const nameOf = (/** @type {string} */ name) => names[name] ?? name;

/** @param {{ stats: Stats }} props */
export function Alarms({ stats }) {
  const down = Object.keys(stats.stores).filter((name) => !stats.stores[name]);
  return html`
    ${down.length > 0 && html`<${Notice} tone="bad">${fill(t.unreachable, { stores: down.map(nameOf).join(", ") })}<//>`}
    ${stats.frozen_packets > 0 && html`<${Notice} tone="bad">${fill(t.frozen, { count: number(stats.frozen_packets) })} <a href=${link("audit")}>${t.audit}</a><//>`}`;
}

/** @param {{ sink: NonNullable<Stats["sinks"]>[number] }} props */
function SinkState({ sink }) {
  const [tone, label] = (!sink.attended && ["warn", t.unattended]) || (sink.failures > 0 && ["bad", t.failing]) || ["good", t.up];
  return html`
    <${Badge} tone=${tone}>${label}<//>
    ${sink.oldest_at && html`<small>${fill(t.waiting, { count: number(sink.backlog), time: dateTime(sink.oldest_at) })}</small>`}
    ${sink.failures > 0 && html`<small lang="en">${sink.last_error}</small>`}`;
}

/** @param {{ stats: Stats }} props */
export function Health({ stats: { stores, sinks } }) {
  const storeStates = Object.keys(stores)
    .sort()
    .map((name) => [nameOf(name), html`<${Badge} tone=${stores[name] ? "good" : "bad"}>${stores[name] ? t.up : t.down}<//>`]);
  return html`
    <div class="stack">
      <${Card} title=${t.stores}><${Facts} items=${storeStates} /><//>
      <${Card} title=${t.sinks}>
        ${sinks?.length ? html`<${Facts} items=${sinks.map((sink) => [nameOf(sink.name), html`<${SinkState} sink=${sink} />`])} />` : html`<p class="hint">${t.noSinks}</p>`}
      <//>
    </div>`;
}
