import { formatAmount, parseAmount } from "../shared/money.js";
import { Card, Facts, Loaded, Notice, Screen } from "./components.js";
import { Confirm } from "./confirm.js";
import { Field, submitting } from "./fields.js";
import { money, number } from "./format.js";
import { useSettings } from "./saved-settings.js";
import { decimalsOf, session } from "./session.js";
import { fill, texts } from "./texts.js";
import { html, useState } from "./view.js";
import { parseWhole } from "./whole-number.js";

/** @typedef {import("./saved-settings.js").Settings} Settings */
/**
 * One number in the form, as it is saved and as it is typed.
 * @typedef {{ key: string, label: string, saved: number, text: string, value: number | undefined, error: string | undefined,
 *   show: (value: number) => string, props: object }} Entry
 */

const t = texts({
  title: ["设置", "Settings"],
  lead: ["无需重启，保存后对所有节点生效。", "They apply to every node, without a restart."],
  switches: ["开关", "Switches"],
  sending: ["允许发红包", "Sending"],
  sendingHint: ["关闭后无法创建新的红包和红包雨。", "When off, no new packet or rain can be made."],
  grabbing: ["允许抢红包", "Grabbing"],
  grabbingHint: ["关闭后所有人都无法领取，红包仍会照常过期。", "When off, nobody can grab or catch. Packets still expire."],
  history: ["允许查询记录", "History"],
  historyHint: ["关闭后列表、汇总和对账单暂停服务，控制台也不例外。", "When off, lists, summaries and statements are refused, here too."],
  held: ["暂停领取与退款", "Hold"],
  heldHint: [
    "暂停领取、退款和事件推送。数据库回退或从备份恢复后会自动开启。",
    "Holds grabs, refunds and events. It turns itself on when the database goes back in time.",
  ],
  endsRecovery: [
    "数据库曾回退。如果尚未补回丢失的记录，解除挂起后，用户可以再次花掉已经花过的钱。",
    "The database went back in time. Unless what was lost has been entered, users can now spend the same money again.",
  ],
  on: ["开", "On"],
  off: ["关", "Off"],
  rates: ["限流与封禁", "Rates and bans"],
  user_rate: ["每位用户", "Requests per user"],
  ip_rate: ["每个 IP", "Requests per address"],
  ban_after: ["持续超限多久后封禁", "Ban after"],
  ban_seconds: ["封禁时长", "A ban lasts"],
  perSecond: ["次/秒", "/ s"],
  seconds: ["秒", "seconds"],
  ratesHint: ["请求持续达到限额的两倍会被封禁。前三项填 0 表示关闭。", "Keeping up twice a rate brings a ban. 0 turns a rate, or bans, off."],
  limits: ["发送限额 · {currency}", "Send limits · {currency}"],
  max_packet_amount: ["单个红包上限", "Largest packet"],
  daily_amount: ["每人每日总额", "Total per sender a day"],
  daily_count: ["每人每日个数", "Packets per sender a day"],
  yuan: ["元", "yuan"],
  unlimited: ["不限", "No limit"],
  unsaved: ["{count} 项修改尚未保存", "Unsaved changes: {count}"],
  discard: ["撤销", "Discard"],
  save: ["保存", "Save"],
  confirm: ["保存以下修改？", "Save these changes?"],
});

const switches = /** @type {const} */ (["sending", "grabbing", "history", "held"]);
const limitNames = /** @type {const} */ (["max_packet_amount", "daily_amount", "daily_count"]);
const rates = /** @type {const} */ ([
  { name: "user_rate", low: 0, high: 1_000_000, unit: t.perSecond },
  { name: "ip_rate", low: 0, high: 1_000_000, unit: t.perSecond },
  { name: "ban_after", low: 0, high: 3600, unit: t.seconds },
  { name: "ban_seconds", low: 5, high: 86_400, unit: t.seconds },
]);

/** @param {Settings} settings @param {Record<string, string>} typed @returns {Entry[]} */
const rateEntries = (settings, typed) =>
  rates.map(({ name, low, high, unit }) => {
    const text = typed[name] ?? String(settings[name]);
    const { value, error } = parseWhole(text, low, high);
    return { key: name, label: t[name], saved: settings[name], text, value, error, show: (n) => `${number(n)} ${unit}`, props: { unit, inputmode: "numeric" } };
  });

/** @param {Settings} settings @param {Record<string, string>} typed @param {string} currency @returns {Entry[]} */
const limitEntries = (settings, typed, currency) =>
  limitNames.map((name) => {
    const key = `${currency}.${name}`;
    const isCount = name === "daily_count";
    const saved = settings.send_limits[currency]?.[name] ?? 0;
    const text = typed[key] ?? (saved ? formatAmount(saved, isCount ? 0 : decimalsOf(currency)) : "");
    const amount = parseAmount(text, decimalsOf(currency));
    // To the server 0 means no limit, which is not what someone who types 0 expects. So only an empty field means that.
    const read = isCount ? parseWhole(text, 1, 1_000_000_000) : { value: amount.minor, error: amount.error };
    const { value, error } = text.trim() ? read : { value: 0, error: undefined };
    const show = (/** @type {number} */ n) => (n === 0 ? t.unlimited : isCount ? number(n) : money(n, currency));
    const props = { placeholder: t.unlimited, inputmode: "decimal", unit: !isCount && (currency === "CNY" ? t.yuan : currency) };
    return { key, label: t[name], saved, text, value, error, show, props };
  });

/** Keeps only what the operator touched, so that the rest follows someone else's change. @param {ReturnType<typeof useSettings> & { settings: Settings }} props */
function Form({ settings, save, notice, saved }) {
  const [typed, setTyped] = useState(/** @type {Record<string, string>} */ ({}));
  const [flipped, setFlipped] = useState(/** @type {Partial<Settings>} */ ({}));
  const [confirming, setConfirming] = useState(false);
  const rateFields = rateEntries(settings, typed);
  const limits = Object.keys(session.get().currencies).sort().map((currency) => ({ currency, entries: limitEntries(settings, typed, currency) }));
  const entries = [...rateFields, ...limits.flatMap((limit) => limit.entries)];
  const isOn = (/** @type {(typeof switches)[number]} */ name) => flipped[name] ?? settings[name];
  const changes = [
    ...switches.filter((name) => isOn(name) !== settings[name]).map((name) => [t[name], isOn(name) ? `${t.off} → ${t.on}` : `${t.on} → ${t.off}`]),
    ...entries.filter((entry) => entry.value !== entry.saved).map((entry) => [entry.label, `${entry.show(entry.saved)} → ${entry.show(entry.value ?? 0)}`]),
  ];

  function discard() {
    setTyped({});
    setFlipped({});
  }
  async function commit() {
    const change = {
      ...flipped,
      ...Object.fromEntries(rateFields.filter((entry) => entry.value !== entry.saved).map((entry) => [entry.key, entry.value])),
      send_limits: Object.fromEntries(
        limits
          .filter((limit) => limit.entries.some((entry) => entry.value))
          .map((limit) => [limit.currency, Object.fromEntries(limitNames.map((name, i) => [name, limit.entries[i].value]))]),
      ),
    };
    if (await save(change)) discard();
  }
  /** @param {Entry} entry */
  const field = ({ key, label, text, error, props }) => html`
    <${Field} name=${key} label=${label} value=${text} error=${error} ...${props} onValue=${(/** @type {string} */ value) => setTyped((last) => ({ ...last, [key]: value }))} />`;
  const invalid = entries.some((entry) => entry.error);
  return html`
    ${!(saved && changes.length) && notice}
    <form class="stack" novalidate onSubmit=${submitting(() => setConfirming(changes.length > 0 && !invalid))}>
      <${Card} title=${t.switches}>
        <div class="switches">
          ${switches.map(
            (name) => html`
              <label>
                <span>${t[name]}<small>${t[`${name}Hint`]}</small></span>
                <input type="checkbox" role="switch" name=${name} checked=${isOn(name)} onChange=${() => setFlipped({ ...flipped, [name]: !isOn(name) })} />
              </label>`,
          )}
        </div>
      <//>
      <${Card} title=${t.rates}><div class="fields">${rateFields.map(field)}</div><p class="hint">${t.ratesHint}</p><//>
      ${limits.map((limit) => html`<${Card} title=${fill(t.limits, { currency: limit.currency })}><div class="fields">${limit.entries.map(field)}</div><//>`)}
      <div class="save-bar" hidden=${changes.length === 0}>
        <span>${fill(t.unsaved, { count: changes.length })}</span>
        <button type="button" class="button" onClick=${discard}>${t.discard}</button>
        <button type="submit" class="button primary" disabled=${invalid}>${t.save}</button>
      </div>
    </form>
    ${confirming &&
    html`
      <${Confirm} title=${t.confirm} action=${t.save} onConfirm=${commit} onClose=${() => setConfirming(false)}>
        <${Facts} items=${changes} />
        ${settings.rolled_back && !isOn("held") && html`<${Notice} tone="bad">${t.endsRecovery}<//>`}
      <//>`}`;
}

export function SettingsScreen() {
  const state = useSettings();
  return html`
    <${Screen} title=${t.title} lead=${t.lead}>
      <${Loaded} load=${state.load}>${(/** @type {Settings} */ settings) => html`<${Form} ...${state} settings=${settings} />`}<//>
    <//>`;
}
