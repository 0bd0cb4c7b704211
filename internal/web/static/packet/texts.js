import { language, locale } from "../shared/language.js";

/** @param {number} count */
const figure = (count) => count.toLocaleString(locale);

const en = {
  title: "Red packet",
  from: (/** @type {string} */ sender) => `From ${sender}`,
  open: "Open",
  openLabel: "Open the red packet",
  opensIn: "Opens in",
  passphrase: "Enter the passphrase",
  wrongPassphrase: "That’s not it. Try again.",
  shares: (/** @type {number} */ count) => (count === 1 ? "One red packet" : `${figure(count)} red packets to share`),
  endings: {
    sold_out: ["Too slow, they’re all gone", "Better luck next time"],
    expired: ["This red packet has expired", "What was left goes back to the sender"],
    cancelled: ["This red packet was withdrawn", "What was left goes back to the sender"],
  },
  seeClaims: "See who got what",
  alreadyWon: "You’ve opened this one",
  opened: (/** @type {number} */ claimed, /** @type {number} */ count) => `${figure(claimed)} of ${figure(count)} opened`,
  remaining: (/** @type {number} */ count) => `${figure(count)} left`,
  goneIn: (/** @type {string} */ time) => `gone in ${time}`,
  states: { expired: "expired", cancelled: "withdrawn" },
  luckiest: "Luckiest",
  me: "You",
  more: "Show more",
  refresh: "Refresh",
  nobody: "Nobody opened this one",
};

/** @type {typeof en} */
const zh = {
  title: "红包",
  from: (sender) => `${sender} 的红包`,
  open: "開",
  openLabel: "开红包",
  opensIn: "距离开抢还有",
  passphrase: "输入口令领红包",
  wrongPassphrase: "口令不对，再试一次",
  shares: (count) => `共 ${figure(count)} 个红包`,
  endings: {
    sold_out: ["手慢了，红包派完了", "下次早点来哦"],
    expired: ["该红包已过期", "未领取的金额将退回给对方"],
    cancelled: ["该红包已撤回", "未领取的金额将退回给对方"],
  },
  seeClaims: "看看大家的手气",
  alreadyWon: "你已领过这个红包",
  opened: (claimed, count) => `已领取 ${figure(claimed)}/${figure(count)} 个`,
  remaining: (count) => `还剩 ${figure(count)} 个`,
  goneIn: (time) => `${time}被抢光`,
  states: { expired: "已过期", cancelled: "已撤回" },
  luckiest: "手气最佳",
  me: "我",
  more: "查看更多",
  refresh: "刷新",
  nobody: "没有人领取这个红包",
};

export const texts = { en, zh }[language];

/**
 * Writes a duration in its largest unit.
 * @param {number} ms
 */
export function formatDuration(ms) {
  const units = Object.entries({ day: 86_400_000, hour: 3_600_000, minute: 60_000 });
  const [unit, size] = units.find(([, unitMs]) => ms >= unitMs) ?? ["second", 1000];
  return Math.max(0.1, ms / size).toLocaleString(locale, { style: "unit", unit, unitDisplay: "long", maximumFractionDigits: ms < 10_000 ? 1 : 0 });
}
