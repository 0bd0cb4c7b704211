import { api } from "./api.js";
import { Card, Empty, Failure, Figures, Loading, Notice, Screen, Table } from "./components.js";
import { dateTime, money, number } from "./format.js";
import { useAction } from "./load.js";
import { serverNow } from "./session.js";
import { fill, texts } from "./texts.js";
import { html, useState } from "./view.js";

/**
 * @typedef {{ packets: number, claims: number, wallets: number, findings: string[], finding_count: number, at: number,
 *   currencies: Record<string, Record<(typeof totals)[number], number>> }} Report
 */

const t = texts({
  title: ["账目核对", "Audit"],
  lead: ["根据每一笔流水重新算账，不影响正在进行的活动。", "Works the books out again from every row, while the service runs."],
  run: ["开始核对", "Run the audit"],
  again: ["重新核对", "Run it again"],
  idle: ["每一分钱都对得上吗？", "Is every fen accounted for?"],
  idleHint: ["逐一检查所有红包、领取记录和钱包。数据量很大时，请在服务器上运行 hongbao audit。", "It checks each packet, claim and wallet. For a very large ledger, run hongbao audit on the server."],
  balanced: ["账目一致，未发现差错。", "The books balance."],
  unbalanced: ["账目不一致，发现 {count} 处问题，请联系技术人员。", "The books do not balance. Findings: {count}. Tell whoever runs the servers."],
  checked: ["核对时间 {time}", "Checked at {time}"],
  findings: ["问题明细", "Findings"],
  more: ["仅显示前 {count} 条。", "These are the first {count}."],
  packets: ["红包", "Packets"],
  claims: ["领取记录", "Claims"],
  wallets: ["钱包", "Wallets"],
  books: ["资金去向", "Where the money is"],
  rule: ["累计充值 = 累计提现 + 钱包余额 + 红包内待领。外部出资的红包不计入。", "Deposited = withdrawn + in wallets + in packets. Externally funded packets are in none of these."],
  currency: ["币种", "Currency"],
  deposited: ["累计充值", "Deposited"],
  withdrawn: ["累计提现", "Withdrawn"],
  in_wallets: ["钱包余额", "In wallets"],
  in_packets: ["红包内待领", "In packets"],
});

const counts = /** @type {const} */ (["packets", "claims", "wallets"]);
const totals = /** @type {const} */ (["deposited", "withdrawn", "in_wallets", "in_packets"]);

/** @param {{ report: Report }} props */
function Result({ report }) {
  const { findings, finding_count: count } = report;
  const currencies = Object.keys(report.currencies).sort();
  const columns = [
    { label: t.currency, cell: String },
    ...totals.map((total) => ({ label: t[total], numeric: true, cell: (/** @type {string} */ code) => money(report.currencies[code][total], code) })),
  ];
  return html`
    <${Notice} tone=${count ? "bad" : "good"}>
      <strong>${count ? fill(t.unbalanced, { count: number(count) }) : t.balanced}</strong><small>${fill(t.checked, { time: dateTime(report.at) })}</small>
    <//>
    ${count > 0 &&
    html`
      <${Card} title=${t.findings}>
        <ol class="findings" lang="en">${findings.map((finding) => html`<li><code>${finding}</code></li>`)}</ol>
        ${count > findings.length && html`<p class="hint">${fill(t.more, { count: findings.length })}</p>`}
      <//>`}
    <div class="audit-counts"><${Figures} items=${counts.map((name) => ({ label: t[name], value: number(report[name]) }))} /></div>
    ${currencies.length > 0 && html`<${Card} title=${t.books}><${Table} columns=${columns} rows=${currencies} /><p class="hint">${t.rule}</p><//>`}`;
}

export function AuditScreen() {
  const [report, setReport] = useState(/** @type {Report | null} */ (null));
  const { busy, error, run } = useAction();
  async function audit() {
    setReport(null); // an old verdict must not stand in for one that failed
    /** @type {Omit<Report, "at">} */
    const answer = await api("POST", "/audit");
    setReport({ ...answer, at: serverNow() });
  }
  const button = html`<button type="button" class="button primary" name="audit" onClick=${() => run(audit)}>${report ? t.again : t.run}</button>`;
  const idle = busy ? html`<${Loading} />` : html`<${Empty} icon="audit" title=${t.idle} hint=${t.idleHint}>${button}<//>`;
  return html`
    <${Screen} title=${t.title} lead=${t.lead} actions=${report && button}>
      <${Failure} error=${error} />
      ${report ? html`<${Result} report=${report} />` : html`<${Card}>${idle}<//>`}
    <//>`;
}
