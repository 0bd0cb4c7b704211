import { get } from "./api.js";
import { Card, Empty, Facts, Notice } from "./components.js";
import { Field, submitting } from "./fields.js";
import { CrowdForecast, SplitForecast } from "./forecast.js";
import { dateTime, instantOf, money } from "./format.js";
import { Icon } from "./icons.js";
import { useRecipients } from "./list-recipients.js";
import { useLoad } from "./load.js";
import { maxRounds, readDraft, totalOf } from "./order.js";
import { refreshMs, splitNames, terms } from "./packet-parts.js";
import { serverNow, session } from "./session.js";
import { fill, texts } from "./texts.js";
import { html, useEffect, useRef, useState } from "./view.js";

/** @typedef {import("./order.js").Draft} Draft */
/** @typedef {import("./order.js").Round} Round */

/**
 * What the parts of the form work with.
 * @typedef {object} Form
 * @property {Draft} draft
 * @property {(change: (draft: Draft) => Draft) => void} setDraft
 * @property {(name: Exclude<keyof Draft, "rounds">, label: string, props?: object) => import("./view.js").Children} field
 * @property {(index: number) => import("./view.js").Children} roundFields
 * @property {object} amountProps
 */

const hourMs = 3_600_000;

const t = texts({
  basics: ["基本信息", "Basics"],
  rounds: ["场次与预算", "Rounds and budget"],
  round: ["第 {n} 轮", "Round {n}"],
  addRound: ["添加一轮", "Add a round"],
  removeRound: ["删除第 {n} 轮", "Remove round {n}"],
  play: ["玩法与人数", "Play and crowd"],
  amounts: ["金额与个数", "Amount and shares"],
  limits: ["领取限制", "Who can claim"],
  preview: ["预览", "Preview"],
  optional: ["选填", "Optional"],
  yuan: ["元", "yuan"],
  zone: ["时区 {zone}", "In {zone}"],
  atOnce: ["留空则立即开始 · {zone}", "Blank starts at once · {zone}"],
  players: ["预计参与人数", "Expected players"],
  caught: ["预计点中比例", "Drops they catch"],
  automatic: ["按人数自动计算", "From the crowd"],
  expires: ["有效期", "Lasts for"],
  lifetimes: [
    { 3600: "1 小时", 86400: "24 小时", 259200: "3 天", 604800: "7 天", 2592000: "30 天" },
    { 3600: "1 hour", 86400: "24 hours", 259200: "3 days", 604800: "7 days", 2592000: "30 days" },
  ],
  recipients: [
    "用户 ID 每行一个，或用逗号分隔，也可以从表格复制。留空则所有人可领",
    "User ids, one to a line, with commas or from a spreadsheet. Leave it empty for anyone.",
  ],
  balance: ["账户余额", "Sender's balance"],
  unknown: ["暂时无法读取", "Cannot be read"],
  total: ["合计", "Total"],
  short: ["余额不足，还差 {amount}", "The balance is {amount} short."],
  review: ["下一步：核对金额", "Review and pay"],
  noSenders: ["没有可用的出资账户", "No wallet to send from"],
  noSendersHint: ["请在启动服务时用 --console-senders 指定。", "Name one with --console-senders when you start the server."],
});

const numeric = { inputmode: "numeric" };
const optional = { placeholder: t.optional };
const choices = (/** @type {string[]} */ values) => ({ options: values.map((value) => [value, value]) });

/** @param {Form} form */
function basics({ field }) {
  const { senders, currencies } = session.get();
  const codes = Object.keys(currencies);
  return html`
    <${Card} title=${t.basics}>
      <div class="fields">
        ${field("message", terms.message)} ${field("campaign", terms.campaign, optional)} ${field("sender", terms.sender, choices(senders))}
        ${codes.length > 1 && field("currency", terms.currency, choices(codes))}
      </div>
    <//>`;
}

/** @param {Form} form */
const splitFields = ({ field, amountProps }) => html`
  <div class="fields">
    ${field("split", terms.split, { options: Object.entries(splitNames) })}
    ${field("minAmount", terms.minAmount, { ...amountProps, ...optional })} ${field("maxAmount", terms.maxAmount, { ...amountProps, ...optional })}
  </div>`;

/** @param {Form} form @param {ReturnType<typeof useRecipients>} recipients */
const packetCards = (form, recipients) => html`
  <${Card} title=${t.amounts}>${form.roundFields(0)}${splitFields(form)}<//>
  <${Card} title=${t.limits}>
    <div class="fields">${form.field("expiresIn", t.expires, { options: Object.entries(t.lifetimes) })} ${form.field("passphrase", terms.passphrase, optional)}</div>
    ${form.field("recipients", terms.recipients, {
      rows: 2,
      hint: t.recipients,
      ...(recipients.error && { error: recipients.error }),
    })}
    ${recipients.preview}
  <//>`;

/** A copy of the last round, an hour later. @param {Round[]} rounds */
function nextRound(rounds) {
  const last = /** @type {Round} */ (rounds.at(-1));
  const opensAt = dateTime((instantOf(last.opensAt) || serverNow()) + hourMs);
  return { ...last, opensAt: opensAt.slice(0, 16).replace(" ", "T") };
}

/** @param {Form} form */
function rainCards(form) {
  const { draft, setDraft, field } = form;
  const several = draft.rounds.length > 1;
  const add = () => setDraft((last) => ({ ...last, rounds: [...last.rounds, nextRound(last.rounds)] }));
  const remove = (/** @type {number} */ index) => setDraft((last) => ({ ...last, rounds: last.rounds.filter((_, i) => i !== index) }));
  const round = (/** @type {Round} */ _, /** @type {number} */ index) => html`
    <div class=${several && "round"} role="group" aria-label=${fill(t.round, { n: index + 1 })}>
      ${
        several &&
        html`
          <div class="row between">
            <b>${fill(t.round, { n: index + 1 })}</b>
            <button type="button" class="button quiet" aria-label=${fill(t.removeRound, { n: index + 1 })} onClick=${() => remove(index)}><${Icon} name="close" /></button>
          </div>`
      }
      ${form.roundFields(index)}
    </div>`;
  const addButton = html`<button type="button" class="button" name="add-round" disabled=${draft.rounds.length >= maxRounds} onClick=${add}><${Icon} name="plus" />${t.addRound}</button>`;
  return html`
    <${Card} title=${t.rounds} actions=${addButton}>${draft.rounds.map(round)}${splitFields(form)}<//>
    <${Card} title=${t.play}>
      <div class="fields">
        ${field("duration", terms.duration, { ...numeric, unit: terms.seconds })} ${field("drops", terms.drops, numeric)} ${field("maxWins", terms.maxWins, numeric)}
        ${field("players", t.players, numeric)} ${field("caught", t.caught, { inputmode: "decimal", unit: "%" })}
        ${field("chance", terms.chance, { inputmode: "decimal", unit: "%", placeholder: t.automatic })}
      </div>
    <//>`;
}

/**
 * @param {Draft} draft
 * @param {Form["setDraft"]} setDraft
 * @param {(name: string) => object} watch the props that show a field's error
 * @returns {Form}
 */
function formOf(draft, setDraft, watch) {
  const amountProps = { inputmode: "decimal", unit: draft.currency === "CNY" ? t.yuan : draft.currency };
  /** @type {Form["field"]} */
  function field(name, label, props) {
    const onValue = (/** @type {string} */ value) => setDraft((last) => ({ ...last, [name]: value }));
    return html`<${Field} label=${label} value=${draft[name]} onValue=${onValue} ...${watch(name)} ...${props} />`;
  }
  /** @param {number} index @param {keyof Round} name @param {object} props */
  function roundField(index, name, props) {
    const onValue = (/** @type {string} */ value) =>
      setDraft((last) => ({ ...last, rounds: last.rounds.map((round, i) => (i === index ? { ...round, [name]: value } : round)) }));
    return html`<${Field} label=${terms[name]} value=${draft.rounds[index]?.[name]} onValue=${onValue} ...${watch(`${name}-${index}`)} ...${props} />`;
  }
  const roundFields = (/** @type {number} */ index) => html`
    <div class="fields">
      ${roundField(index, "amount", amountProps)} ${roundField(index, "count", numeric)}
      ${roundField(index, "opensAt", { type: "datetime-local", hint: fill(index ? t.zone : t.atOnce, { zone: session.get().time_zone }) })}
    </div>`;
  return { draft, setDraft, field, roundFields, amountProps };
}

/** @param {{ total: bigint, currency: string, balance: import("./load.js").Load<{ balance: number | bigint }>, shortfall: bigint }} props */
function Checkout({ total, currency, balance, shortfall }) {
  const waiting = balance.error ? t.unknown : "…";
  const facts = [
    [t.balance, html`<span class="balance">${balance.data ? money(balance.data.balance, currency) : waiting}</span>`],
    [t.total, html`<b class="sum">${money(total, currency)}</b>`],
  ];
  return html`
    <${Card}>
      <${Facts} items=${facts} />
      ${shortfall > 0n && html`<${Notice} tone="bad">${fill(t.short, { amount: money(shortfall, currency) })}<//>`}
      <button type="submit" class="button primary" disabled=${shortfall > 0n}>${t.review}</button>
    <//>`;
}

/** @typedef {{ kind: import("./packet-parts.js").Kind, draft: Draft, setDraft: Form["setDraft"], onReview: (orders: import("./order.js").Order[]) => void }} Props */

/** @param {Props} props */
function FundedForm({ kind, draft, setDraft, onReview }) {
  const element = useRef(/** @type {HTMLFormElement | null} */ (null));
  const [attempts, setAttempts] = useState(0);
  const [submitted, setSubmitted] = useState(false);
  const [left, setLeft] = useState(/** @type {Record<string, boolean>} */ ({}));
  const [focusedRound, focusRound] = useState(0);
  const { sender, currency } = draft;
  /** @type {import("./load.js").Load<{ balance: number | bigint }>} */
  const balance = useLoad(() => get(`/v1/wallets/${encodeURIComponent(sender)}`, { currency }), [sender, currency], refreshMs);
  useEffect(() => /** @type {HTMLElement | null | undefined} */ (element.current?.querySelector('[aria-invalid="true"]'))?.focus(), [attempts]);

  const recipients = useRecipients(draft.recipients);
  const { orders, crowd, errors } = readDraft(kind, draft, recipients.users);
  const form = formOf(draft, setDraft, (name) => ({
    name,
    error: (attempts > 0 || left[name]) && errors[name],
    onChange: () => setLeft((last) => ({ ...last, [name]: true })),
    onFocus: () => name.includes("-") && focusRound(Number(name.split("-")[1])),
  }));
  function submit() {
    recipients.retry();
    setSubmitted(true);
  }
  useEffect(() => {
    if (!submitted || recipients.pending) return;
    setSubmitted(false);
    review();
  }, [submitted, recipients.pending]);
  function review() {
    const now = readDraft(kind, draft, recipients.users); // a start may have passed since the form was drawn
    const halfTyped = /** @type {HTMLInputElement | null | undefined} */ (element.current?.querySelector("input:invalid"));
    if (halfTyped) halfTyped.reportValidity(); // a date without a time reads as empty, which would mean at once
    else if (Object.keys(now.errors).length === 0) onReview(now.orders);
    else setAttempts(attempts + 1);
  }
  const index = Math.min(focusedRound, orders.length - 1);
  const splittable = ![`amount-${index}`, `count-${index}`, "minAmount", "maxAmount"].some((name) => errors[name]);
  const total = totalOf(orders);
  return html`
    <form ref=${element} class="columns order" novalidate onSubmit=${submitting(submit)}>
      <div class="stack">${basics(form)}${kind === "rain" ? rainCards(form) : packetCards(form, recipients)}</div>
      <div class="stack aside">
        <${Card} title=${orders.length > 1 ? `${t.preview} · ${fill(t.round, { n: index + 1 })}` : t.preview}>
          <${SplitForecast} order=${splittable ? orders[index] : undefined} />
          ${crowd && html`<${CrowdForecast} order=${orders[index]} crowd=${crowd} />`}
        <//>
        <${Checkout} total=${total} currency=${currency} balance=${balance} shortfall=${balance.data ? total - BigInt(balance.data.balance) : 0n} />
      </div>
    </form>`;
}

/** @param {Props} props */
export const OrderForm = (props) =>
  props.draft.sender ? html`<${FundedForm} ...${props} />` : html`<${Card}><${Empty} icon="alert" title=${t.noSenders} hint=${t.noSendersHint} /><//>`;
