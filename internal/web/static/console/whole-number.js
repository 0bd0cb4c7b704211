import { number } from "./format.js";
import { fill, texts } from "./texts.js";

const t = texts({ range: ["请输入 {low} 至 {high} 的整数", "Enter a whole number from {low} to {high}."] });

/**
 * Reads a count as people type one: also in full width, and with commas between thousands.
 * @param {string} text
 * @param {number} low
 * @param {number} high
 * @returns {{ value: number, error?: undefined } | { value?: undefined, error: string }}
 */
export function parseWhole(text, low, high) {
  const plain = text.replace(/[０-９，]/g, (wide) => wide.normalize("NFKC")).trim();
  const value = /^(\d+|[1-9]\d{0,2}(,\d{3})+)$/.test(plain) ? Number(plain.replaceAll(",", "")) : Number.NaN;
  return value >= low && value <= high ? { value } : { error: fill(t.range, { low: number(low), high: number(high) }) };
}
