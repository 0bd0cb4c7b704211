import { apiURL, get } from "./api.js";
import { Badge, Card, Empty, Figures, Loaded, Screen, Settling } from "./components.js";
import { CurrencyField } from "./currency-field.js";
import { Field, submitting } from "./fields.js";
import { dateTime, money, number } from "./format.js";
import { Icon } from "./icons.js";
import { useLoad } from "./load.js";
import { go, link } from "./router.js";
import { defaultCurrency, serverNow, session } from "./session.js";
import { fill, texts } from "./texts.js";
import { html, useState } from "./view.js";

/** @typedef {{ date: string, campaign: string, currency: string }} Filter */
/** @typedef {{ packet_count: number, funded: number, claimed: number, refunded: number, outstanding: number, final: boolean, settling: boolean, other_currencies: string[] }} Statement */

const t = texts({
  title: ["对账单", "Statements"],
  lead: ["按日期或活动汇总。红包的领取和退回都计入发出当天（{zone}）。", "By day, by campaign, or both. Claims and refunds count on the day their packet was sent ({zone})."],
  date: ["日期", "Day"],
  campaign: ["活动", "Campaign"],
  any: ["全部活动", "All campaigns"],
  show: ["查询", "Show"],
  idle: ["请选择日期或填写活动名称", "Choose a day or a campaign"],
  none: ["没有符合条件的红包", "No packets here"],
  noneHint: ["换个日期试试，或清空日期查看整个活动。", "Try another day, or clear the day to see a whole campaign."],
  others: ["另有以下币种的红包，未计入此处：{currencies}", "There are also packets in {currencies}, which this leaves out."],
  funded: ["发出总额", "Funded"],
  claimed: ["已领取", "Claimed"],
  refunded: ["已退回", "Refunded"],
  outstanding: ["待领取", "Outstanding"],
  packets: ["{count} 个红包", "Packets: {count}"],
  final: ["已结清", "Final"],
  open: ["未结清，金额仍可能变化", "May still change"],
  download: ["下载明细（CSV）", "Download CSV"],
  downloadHint: ["每笔发出、领取和退回各占一行，可直接用 Excel 打开。", "One line for each send, claim and refund. It opens in Excel."],
});

const parts = /** @type {const} */ (["claimed", "refunded", "outstanding"]);

/** @param {{ filter: Filter, statement: Statement }} props */
function Totals({ filter, statement }) {
  const currencies = statement.other_currencies.join(", ");
  const others = currencies && fill(t.others, { currencies });
  if (statement.packet_count === 0) return html`<${Card}><${Empty} icon="statement" title=${t.none} hint=${others || t.noneHint} /><//>`;
  const figures = [
    { label: t.funded, value: money(statement.funded, filter.currency), note: fill(t.packets, { count: number(statement.packet_count) }) },
    ...parts.map((part) => ({ label: html`<i class="swatch ${part}" />${t[part]}`, value: money(statement[part], filter.currency) })),
  ];
  const state = html`<${Badge} tone=${statement.final ? "good" : "warn"}>${statement.final ? t.final : t.open}<//>`;
  return html`
    <${Card} title=${[filter.date, filter.campaign].filter(Boolean).join(" · ")} actions=${state}>
      <${Settling} when=${statement.settling} />
      <${Figures} items=${figures} />
      ${others && html`<p class="hint">${others}</p>`}
      <div class="proportions" aria-hidden="true">
        ${parts.map((part) => html`<i class="swatch ${part}" style=${{ flexGrow: String(statement[part]) }} />`)}
      </div>
      <div class="row between">
        <p class="hint">${t.downloadHint}</p>
        <a class="button primary" download="" href=${apiURL("/v1/statements", { ...filter, format: "csv" })}><${Icon} name="download" />${t.download}</a>
      </div>
    <//>`;
}

/** @param {{ filter: Filter }} props */
function Lookup({ filter }) {
  const [typed, setTyped] = useState(filter);
  const chosen = Boolean(filter.date || filter.campaign);
  const load = useLoad(async () => (chosen ? get("/v1/statements", filter) : null), [filter]);
  function show() {
    go(link("statements", "", { ...typed, campaign: typed.campaign === filter.campaign ? typed.campaign : typed.campaign.trim() }));
    load.reload();
  }
  /** @param {keyof Filter} name */
  const field = (name) => ({ name, value: typed[name], onValue: (/** @type {string} */ value) => setTyped((last) => ({ ...last, [name]: value })) });
  return html`
    <form class="lookup" onSubmit=${submitting(show)}>
      <${Field} ...${field("date")} label=${t.date} type="date" />
      <${Field} ...${field("campaign")} label=${t.campaign} placeholder=${t.any} />
      <${CurrencyField} ...${field("currency")} />
      <button type="submit" class="button primary"><${Icon} name="search" />${t.show}</button>
    </form>
    <${Loaded} load=${load}>
      ${(/** @type {Statement | null} */ statement) =>
        statement ? html`<${Totals} filter=${filter} statement=${statement} />` : html`<${Card}><${Empty} icon="statement" title=${t.idle} /><//>`}
    <//>`;
}

/** @param {import("./router.js").ScreenProps} props */
export function StatementsScreen({ query }) {
  const filter = {
    date: query.get("date") ?? (String(query) ? "" : dateTime(serverNow()).slice(0, 10)),
    campaign: query.get("campaign") ?? "",
    currency: query.get("currency") ?? defaultCurrency(),
  };
  return html`<${Screen} title=${t.title} lead=${fill(t.lead, { zone: session.get().time_zone })}><${Lookup} key=${String(query)} filter=${filter} /><//>`;
}
