// Amounts are integers in minor units, and never pass through a fraction.
import { language } from "./language.js";

/** @type {Record<string, string | undefined>} */
const symbols = { CNY: "¥", USD: "$", EUR: "€", GBP: "£", HKD: "HK$", TWD: "NT$", JPY: "JP¥" };

/**
 * Writes 100050 as "¥1,000.50", as "1,000.50 POINTS" if the currency has no symbol, or as "1,000.50" without a currency.
 * @param {number | bigint | string} minor
 * @param {number} decimals
 * @param {string} [currency]
 */
export function formatAmount(minor, decimals, currency = "") {
  const value = BigInt(minor);
  const size = value < 0n ? -value : value;
  const unit = 10n ** BigInt(decimals);
  const fraction = decimals > 0 ? "." + String(size % unit).padStart(decimals, "0") : "";
  const figure = (size / unit).toLocaleString("en") + fraction;
  const symbol = symbols[currency];
  return (value < 0n ? "-" : "") + (symbol ? symbol + figure : `${figure} ${currency}`.trim());
}

const messages = {
  zh: {
    empty: "请输入金额",
    malformed: "金额格式不正确，请参考 88 或 1,000.50",
    /** @param {number} decimals */
    tooPrecise: (decimals) => (decimals ? `金额最多保留 ${decimals} 位小数` : "金额须为整数"),
    zero: "金额须大于 0",
    tooLarge: "金额过大",
  },
  en: {
    empty: "Enter an amount.",
    malformed: "Write the amount like 88 or 1,000.50.",
    /** @param {number} decimals */
    tooPrecise: (decimals) => (decimals ? `Use at most ${decimals} decimal ${decimals === 1 ? "place" : "places"}.` : "Use a whole number."),
    zero: "The amount must be more than 0.",
    tooLarge: "That amount is too large.",
  },
}[language];

// A comma counts only between thousands: "1,5" and "0,500" are decimals to some, and guessing would move money.
const amountPattern = /^[¥$€£]?\s*(\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d*))?\s*元?$/;

/**
 * Reads an amount as people type one. The error is a message in the page's language.
 * @param {string} text
 * @param {number} decimals
 * @returns {{minor: number, error?: undefined} | {minor?: undefined, error: string}}
 */
export function parseAmount(text, decimals) {
  // Only the full-width forms are folded: NFKC would also read "10²" as 102.
  const plain = text.replace(/[！-～￥￡]/g, (wide) => wide.normalize("NFKC")).replaceAll("。", ".").trim();
  if (plain === "") return { error: messages.empty };
  const [, whole = "", fraction = ""] = amountPattern.exec(plain) ?? [];
  if (whole + fraction === "") return { error: messages.malformed };
  if (/[1-9]/.test(fraction.slice(decimals))) return { error: messages.tooPrecise(decimals) };
  const minor = BigInt(whole.replaceAll(",", "") + fraction.slice(0, decimals).padEnd(decimals, "0"));
  if (minor === 0n) return { error: messages.zero };
  return minor > BigInt(Number.MAX_SAFE_INTEGER) ? { error: messages.tooLarge } : { minor: Number(minor) };
}
