import { language } from "../shared/language.js";

const en = {
  title: "Red packet rain",
  from: (/** @type {string} */ sender) => `From ${sender}`,
  startsIn: "Starts in",
  rules: (/** @type {number} */ cap) => `Tap the packets as they fall. You can win ${cap === 1 ? "once" : `up to ${cap} times`}.`,
  hint: "Tap a packet, or press Space",
  catchOne: "Catch a packet",
  total: "Won so far",
  timeLeft: "Time left",
  missed: "Empty",
  noAnswer: "Checking…",
  paused: "Paused",
  pausedNote: "Nothing can be won for now. What you have is safe.",
  endings: {
    over: "The rain is over",
    sold_out: "Every packet has been caught",
    cancelled: "The rain was called off",
    limit_reached: "You’ve won all that one person can",
  },
  caught: (/** @type {number} */ count) => (count === 1 ? "You won 1 red packet" : `You won ${count} red packets`),
  nothing: "No luck this time",
  nothingNote: "May the next one be yours",
  checking: "Checking your total…",
};

/** @type {typeof en} */
const zh = {
  title: "红包雨",
  from: (sender) => `${sender} 发起`,
  startsIn: "距离开始还有",
  rules: (cap) => `点击落下的红包，每人最多可中 ${cap} 个`,
  hint: "点击红包或按空格键开抢",
  catchOne: "抢红包",
  total: "已抢到",
  timeLeft: "剩余时间",
  missed: "没中",
  noAnswer: "确认中…",
  paused: "活动暂停中",
  pausedNote: "暂时无法中奖，已抢到的红包不受影响",
  endings: {
    over: "本场红包雨已结束",
    sold_out: "本场红包已抢光",
    cancelled: "本场红包雨已取消",
    limit_reached: "已达到本场领取上限",
  },
  caught: (count) => `恭喜抢到 ${count} 个红包`,
  nothing: "这次没抢到",
  nothingNote: "好运正在路上，下次再来",
  checking: "正在核对金额…",
};

export const texts = { en, zh }[language];
