// Pause, resume and cancel, each behind a question.
import { api } from "./api.js";
import { Confirm } from "./confirm.js";
import { money } from "./format.js";
import { isLive, kinds } from "./packet-parts.js";
import { fill, texts } from "./texts.js";
import { html, useState } from "./view.js";

const questions = {
  pause: texts({
    button: ["暂停", "Pause"],
    title: ["暂停这场红包雨？", "Pause this rain?"],
    body: ["暂停后立即停止中奖。计时不会停止，暂停期间掉落的红包不再补发。", "Wins stop at once. The clock runs on, so drops that fall during the pause are lost."],
    action: ["确认暂停", "Pause it"],
  }),
  resume: texts({
    button: ["恢复", "Resume"],
    title: ["恢复这场红包雨？", "Resume this rain?"],
    body: ["恢复后用户可继续中奖，结束时间不变。", "Players can win again. It still ends at the same time."],
    action: ["确认恢复", "Resume it"],
  }),
  cancel: texts({
    button: ["取消并退款", "Cancel and refund"],
    title: ["取消并退回余额？", "Cancel it and refund the rest?"],
    body: [
      "未领取的金额（最多 {rest}）将退回给 {sender}，已领取的不受影响。此操作无法撤销。",
      "What nobody has claimed, at most {rest}, goes back to {sender}. Wins are kept. This cannot be undone.",
    ],
    action: ["确认取消", "Yes, cancel it"],
  }),
};

/**
 * @param {{ verb: string, path: string, question: { button: string, title: string, body: string, action: string }, onDone: () => void }} props
 *   it posts to path/verb
 */
export function SteerButton({ verb, path, question, onDone }) {
  const [asking, setAsking] = useState(false);
  const change = () => api("POST", `${path}/${verb}`).then(onDone);
  return html`
    <button type="button" class="button ${verb === "cancel" ? "danger" : ""}" name=${verb} onClick=${() => setAsking(true)}>${question.button}</button>
    ${asking && html`<${Confirm} title=${question.title} action=${question.action} onConfirm=${change} onClose=${() => setAsking(false)}><p>${question.body}</p><//>`}`;
}

/** @param {{ packet: import("./packet-parts.js").Packet, onDone: () => void }} props */
export function Steering({ packet, onDone }) {
  if (!isLive(packet)) return null;
  const facts = { rest: money(packet.amount - packet.claimed_amount, packet.currency), sender: packet.sender_id };
  /** @type {(keyof typeof questions)[]} */
  const verbs = packet.kind === "rain" ? [packet.state === "paused" ? "resume" : "pause", "cancel"] : ["cancel"];
  return verbs.map((verb) => {
    const question = { ...questions[verb], body: fill(questions[verb].body, facts) };
    return html`<${SteerButton} key=${verb} verb=${verb} path="/v1/${kinds[packet.kind].section}/${packet.id}" question=${question} onDone=${onDone} />`;
  });
}
