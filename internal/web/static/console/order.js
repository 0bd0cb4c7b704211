// Reads what was typed into the form as the bodies of requests, one for each round.
import { parseAmount } from "../shared/money.js";
import { instantOf, money, number } from "./format.js";
import { decimalsOf, defaultCurrency, serverNow, session } from "./session.js";
import { fill, texts } from "./texts.js";
import { parseWhole } from "./whole-number.js";

export const maxRounds = 24;
const limits = { count: 10_000_000, duration: 2_592_000, drops: 100_000, players: 2_000_000_000, recipients: 10_000, leadMs: 366 * 86_400_000 };

const t = texts({
  greeting: ["恭喜发财，大吉大利", "Best wishes!"],
  percent: ["请输入大于 0 且不超过 100 的数", "Enter a number above 0, up to 100."],
  tooLittle: ["按当前个数，至少需要 {amount}", "These shares need at least {amount}."],
  tooMuch: ["按单个最高金额，最多 {amount}", "With that largest share, at most {amount}."],
  belowMin: ["不能低于单个最低金额", "This is below the smallest share."],
  noTime: ["请选择开始时间", "Choose a date and a time."],
  past: ["开始时间已过", "This time has passed."],
  far: ["最多提前 366 天", "Choose a time within 366 days."],
  tooLong: ["最多 {max} 个字符", "Use at most {max} characters."],
  needsCampaign: ["多轮红包雨需填写活动名称，以便统一管理", "Several rounds need a campaign name to keep them together."],
  unread: ["正在读取…", "Reading…"],
  tooMany: ["最多 {max} 人", "List at most {max} users."],
});

/** @typedef {{ opensAt: string, amount: string, count: string }} Round */
/** @typedef {ReturnType<typeof blankDraft>} Draft every field as it was typed */

/**
 * @typedef {{ sender_id: string, currency: string, amount: number, count: number, split: string, min_amount: number, max_amount: number | null,
 *   message: string, campaign: string, opens_at: string | null, recipients: string[] | null, win_chance?: number }} Order null is left out
 */

export const blankDraft = () => ({
  sender: session.get().senders[0] ?? "",
  currency: defaultCurrency(),
  rounds: /** @type {Round[]} */ ([{ opensAt: "", amount: "", count: "" }]),
  split: "double_mean",
  minAmount: "",
  maxAmount: "",
  message: t.greeting,
  campaign: "",
  recipients: "",
  expiresIn: "86400",
  passphrase: "",
  duration: "30",
  drops: "20",
  maxWins: "1",
  players: "",
  caught: "70",
  chance: "",
});

/** Reads fields, and notes what is wrong with each by its name. A bad number reads as NaN. */
class Reader {
  /** @type {Record<string, string>} */
  errors = {};

  /** @param {string} currency */
  constructor(currency) {
    this.currency = currency;
  }

  /** @param {string} name @param {string} message */
  refuse(name, message) {
    this.errors[name] ??= message;
    return Number.NaN;
  }

  /** @param {string} name @param {string} text */
  amount(name, text) {
    const { minor, error } = parseAmount(text, decimalsOf(this.currency));
    return minor ?? this.refuse(name, error);
  }

  /** @param {string} name @param {string} text @param {number} max */
  whole(name, text, max) {
    const { value, error } = parseWhole(text, 1, max);
    return value ?? this.refuse(name, error);
  }

  /** @param {string} name @param {string} text a percentage */
  fraction(name, text) {
    const { minor } = parseAmount(text.replace(/[%％]\s*$/, ""), 6);
    return minor && minor <= 1e8 ? minor / 1e8 : this.refuse(name, t.percent);
  }

  /** @param {string} name @param {string} text @param {number} max */
  text(name, text, max) {
    if ([...text.trim()].length > max) this.refuse(name, fill(t.tooLong, { max }));
    return text.trim();
  }

  /** @param {string} name @param {string} wall */
  time(name, wall) {
    const instant = instantOf(wall);
    const leadMs = instant - serverNow();
    const fault = (Number.isNaN(instant) && t.noTime) || (leadMs <= 0 && t.past) || (leadMs > limits.leadMs && t.far);
    if (!fault) return new Date(instant).toISOString();
    this.refuse(name, fault);
    return null;
  }
}

/** @param {Reader} read @param {Draft} draft @param {string[]} recipients */
function readOffer(read, draft, recipients) {
  const min = draft.minAmount.trim() ? read.amount("minAmount", draft.minAmount) : 1;
  const max = draft.maxAmount.trim() ? read.amount("maxAmount", draft.maxAmount) : null;
  if (max !== null && max < min) read.refuse("maxAmount", t.belowMin);
  if (draft.recipients.trim() && recipients.length === 0) read.refuse("recipients", t.unread); // none means anyone
  if (recipients.length > limits.recipients) read.refuse("recipients", fill(t.tooMany, { max: number(limits.recipients) }));
  if (draft.rounds.length > 1 && !draft.campaign.trim()) read.refuse("campaign", t.needsCampaign);
  return {
    sender_id: draft.sender,
    currency: draft.currency,
    split: draft.split,
    min_amount: min,
    max_amount: max,
    message: read.text("message", draft.message, 200),
    campaign: read.text("campaign", draft.campaign, 100),
    recipients: recipients.length ? recipients : null,
  };
}

/** @param {Reader} read @param {ReturnType<typeof readOffer>} offer @param {Round} round @param {number} index */
function readRound(read, offer, round, index) {
  const amount = read.amount(`amount-${index}`, round.amount);
  const count = read.whole(`count-${index}`, round.count, limits.count);
  const sharesOf = (/** @type {number} */ each) => ({ amount: money(BigInt(count) * BigInt(each), offer.currency) });
  if (amount < count * offer.min_amount) read.refuse(`amount-${index}`, fill(t.tooLittle, sharesOf(offer.min_amount)));
  if (offer.max_amount && amount > count * offer.max_amount) read.refuse(`amount-${index}`, fill(t.tooMuch, sharesOf(offer.max_amount)));
  return { ...offer, amount, count, opens_at: index > 0 || round.opensAt ? read.time(`opensAt-${index}`, round.opensAt) : null };
}

/** The chance at which the crowd's luck just fits the shares, to three digits and never above. See docs/rain.md. */
export function fittingChance(/** @type {number} */ count, /** @type {number} */ catches) {
  const [digits, power] = Math.min(1, count / catches).toExponential(12).split("e");
  return Number(`${digits?.slice(0, 4)}e${power}`);
}

/** @param {Reader} read @param {Draft} draft @param {Order[]} rounds */
function readRain(read, draft, rounds) {
  const rules = {
    duration: read.whole("duration", draft.duration, limits.duration),
    drops: read.whole("drops", draft.drops, limits.drops),
    max_wins_per_user: read.whole("maxWins", draft.maxWins, limits.count),
  };
  const ownChance = draft.chance.trim() ? read.fraction("chance", draft.chance) : null;
  const players = ownChance === null || draft.players.trim() ? read.whole("players", draft.players, limits.players) : Number.NaN;
  const catches = players * rules.drops * read.fraction("caught", draft.caught);
  return {
    orders: rounds.map((round) => ({ ...round, ...rules, win_chance: ownChance ?? fittingChance(round.count, catches) })),
    crowd: { players, catches, ...rules },
  };
}

/** @typedef {ReturnType<typeof readRain>["crowd"]} Crowd */

/**
 * @param {import("./packet-parts.js").Kind} kind
 * @param {Draft} draft
 * @param {string[]} recipients what the list reader made of the draft's
 * @returns {{ orders: Order[], crowd?: Crowd, errors: Record<string, string> }} the orders may be sent only if there are no errors
 */
export function readDraft(kind, draft, recipients) {
  const read = new Reader(draft.currency);
  const offer = readOffer(read, draft, recipients);
  const rounds = draft.rounds.map((round, index) => readRound(read, offer, round, index));
  if (kind === "rain") return { ...readRain(read, draft, rounds), errors: read.errors };
  const rules = { expires_in: Number(draft.expiresIn), passphrase: read.text("passphrase", draft.passphrase, 100) || null };
  return { orders: rounds.map((round) => ({ ...round, ...rules })), errors: read.errors };
}

/** @param {Order[]} orders */
export const totalOf = (orders) => orders.reduce((sum, order) => sum + BigInt(order.amount || 0), 0n);
