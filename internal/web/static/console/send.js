// The way from the form, through the confirmation, to the link.
import { inCapitals } from "./capitals.js";
import { Badge, Card, Facts, Failure, Notice, Screen } from "./components.js";
import { Confirm } from "./confirm.js";
import { begin, carryOn, forget, useDispatch } from "./dispatch.js";
import { dateTime, money, number, percent } from "./format.js";
import { useAction } from "./load.js";
import { OrderForm } from "./order-form.js";
import { blankDraft, totalOf } from "./order.js";
import { kinds, linkTo, shares, terms } from "./packet-parts.js";
import { link } from "./router.js";
import { decimalsOf, session } from "./session.js";
import { Share } from "./share.js";
import { fill, texts } from "./texts.js";
import { html, useEffect, useState } from "./view.js";

/** @typedef {import("./packet-parts.js").Kind} Kind */
/** @typedef {import("./order.js").Order} Order */
/** @typedef {import("./dispatch.js").Dispatch} Dispatch */

const t = texts({
  confirm: ["请核对金额", "Check the total"],
  pay: ["确认支付 {total}", "Pay {total}"],
  edit: ["返回修改", "Go back"],
  refund: ["金额将立即从出资账户扣除，未领完的部分在结束后自动退回。", "It leaves the sender's wallet now. What nobody claims comes back at the end."],
  round: ["第 {n} 轮", "Round {n}"],
  atOnce: ["立即开始", "At once"],
  zone: ["时区", "Time zone"],
  sending: ["正在创建…", "Sending…"],
  unfinished: ["尚未全部完成", "Not finished yet"],
  safe: ["可以放心重试：已创建的不会重复创建，也不会重复扣款。", "It is safe to try again: nothing is created or paid for twice."],
  created: ["已创建", "Created"],
  doubtful: ["结果未知", "Outcome unknown"],
  waiting: ["未创建", "Not created"],
  retry: ["重试", "Try again"],
  giveUp: ["放弃剩余部分", "Give up the rest"],
  giveUpBody: [
    "已创建的不受影响。“结果未知”的一项可能已经创建并扣款，重新发送前请先到列表中确认。",
    "What was created stays. One whose outcome is unknown may exist and be paid for, so look in the list before you send it again.",
  ],
  done: ["创建成功，已从 {sender} 扣除 {total}。", "Done. {total} has left the wallet of {sender}."],
  details: ["查看详情", "See details"],
  campaign: ["查看活动", "See the campaign"],
  another: ["再创建一个", "Create another"],
});

/** @param {Kind} kind @param {number} index */
const nameOf = (kind, index) => (kind === "rain" ? fill(t.round, { n: index + 1 }) : kinds.packet.one);

/** @param {string[]} users */
const firstOf = (users) => users.slice(0, 5).join(" · ") + (users.length > 5 ? " …" : "");

/** @param {Order} order */
function outline({ amount, currency, count, win_chance, opens_at }) {
  const notes = [opens_at ? dateTime(opens_at) : t.atOnce, win_chance && `${terms.chance} ${percent(win_chance)}`];
  return html`${money(amount, currency)} · ${shares(count)}<small>${notes.filter(Boolean).join(" · ")}</small>`;
}

/** @param {{ kind: Kind, orders: Order[], onConfirm: () => Promise<unknown>, onClose: () => void }} props */
function Review({ kind, orders, onConfirm, onClose }) {
  const { currency, sender_id, campaign, recipients } = /** @type {Order} */ (orders[0]);
  const total = money(totalOf(orders), currency);
  const facts = [
    [terms.sender, sender_id],
    [terms.campaign, campaign],
    [terms.recipients, recipients && html`${number(recipients.length)}<small>${firstOf(recipients)}</small>`],
    ...orders.map((order, index) => [nameOf(kind, index), outline(order)]),
    [t.zone, orders.some((order) => order.opens_at) && session.get().time_zone],
  ];
  return html`
    <${Confirm} title=${t.confirm} action=${fill(t.pay, { total })} dismiss=${t.edit} onConfirm=${onConfirm} onClose=${onClose}>
      <div class="total" tabindex="-1" autofocus>
        <strong>${total}</strong>
        ${currency === "CNY" && decimalsOf(currency) === 2 && html`<span lang="zh-CN">人民币${inCapitals(totalOf(orders))}</span>`}
      </div>
      <${Facts} items=${facts} />
      <p class="hint">${t.refund}</p>
    <//>`;
}

/** @param {{ kind: Kind, dispatch: Dispatch, action: ReturnType<typeof useAction> }} props */
function Unfinished({ kind, dispatch, action: { busy, error, run } }) {
  const [givingUp, setGivingUp] = useState(false);
  /** @param {number} index */
  function state(index) {
    if (index < dispatch.sent.length) return html`<${Badge} tone="good">${t.created}<//>`;
    const asked = index === dispatch.sent.length && dispatch.doubtful;
    return asked ? html`<${Badge} tone="warn">${busy ? t.sending : t.doubtful}<//>` : html`<${Badge}>${t.waiting}<//>`;
  }
  return html`
    <div class="stack narrow unfinished">
      <${Card} title=${busy ? t.sending : t.unfinished}>
        <${Failure} error=${error} />
        <${Facts} items=${dispatch.orders.map((order, index) => [html`<div>${nameOf(kind, index)}</div>${state(index)}`, outline(order)])} />
        <p>${t.safe}</p>
        <div class="row end">
          <button type="button" class="button" name="give-up" disabled=${busy} onClick=${() => setGivingUp(true)}>${t.giveUp}</button>
          <button type="button" class="button primary" name="retry" aria-busy=${busy} onClick=${() => run(() => carryOn(kind, dispatch))}>${t.retry}</button>
        </div>
      <//>
      ${
        givingUp &&
        html`<${Confirm} title=${t.giveUp} action=${t.giveUp} onConfirm=${() => run(async () => forget(kind))} onClose=${() => setGivingUp(false)}><p>${t.giveUpBody}</p><//>`
      }
    </div>`;
}

/** @param {{ kind: Kind, dispatch: Dispatch }} props */
function Sent({ kind, dispatch: { orders, sent } }) {
  useEffect(() => () => forget(kind), []);
  const { currency, sender_id, campaign } = /** @type {Order} */ (orders[0]);
  return html`
    <div class="stack narrow sent">
      <${Notice} tone="good">${fill(t.done, { sender: sender_id, total: money(totalOf(orders), currency) })}<//>
      ${sent.map(
        (packet, index) => html`
          <${Card} title="${nameOf(kind, index)} · ${money(packet.amount, currency)} · ${dateTime(packet.opens_at)}" actions=${html`<a href=${linkTo(packet)}>${t.details}</a>`}>
            <${Share} packet=${packet} />
          <//>`,
      )}
      <div class="row">
        ${campaign && html`<a class="button primary" href=${link("campaigns", campaign)}>${t.campaign}</a>`}
        <button type="button" class="button" name="another" onClick=${() => forget(kind)}>${t.another}</button>
      </div>
    </div>`;
}

/** @param {{ kind: Kind }} props */
export function SendScreen({ kind }) {
  const dispatch = useDispatch(kind);
  const action = useAction();
  const [draft, setDraft] = useState(blankDraft);
  const [reviewed, review] = useState(/** @type {Order[] | null} */ (null));
  const sentCount = dispatch?.sent.length;
  useEffect(() => {
    if (sentCount) setDraft(blankDraft()); // what was paid for is not offered again
  }, [sentCount]);
  useEffect(() => scrollTo(0, 0), [dispatch?.key]);
  function body() {
    if (dispatch && sentCount === dispatch.orders.length) return html`<${Sent} kind=${kind} dispatch=${dispatch} />`;
    if (dispatch) return html`<${Unfinished} kind=${kind} dispatch=${dispatch} action=${action} />`;
    return html`<${Failure} error=${action.error} /><${OrderForm} kind=${kind} draft=${draft} setDraft=${setDraft} onReview=${review} />`;
  }
  async function send() {
    if (reviewed) action.run(() => begin(kind, reviewed));
  }
  return html`
    <${Screen} title=${kinds[kind].create} back=${{ href: link(kinds[kind].section), label: kinds[kind].many }}>
      ${body()}
      ${reviewed && html`<${Review} kind=${kind} orders=${reviewed} onConfirm=${send} onClose=${() => review(null)} />`}
    <//>`;
}
