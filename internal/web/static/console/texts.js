import { language } from "../shared/language.js";

/**
 * Each file keeps its own words as [Chinese, English], strings or functions:
 *   const t = texts({ save: ["保存", "Save"] });  html`<button>${t.save}</button>`
 * @template {Record<string, [unknown, unknown]>} T
 * @param {T} pairs
 */
export function texts(pairs) {
  const chosen = Object.entries(pairs).map(([key, [zh, en]]) => [key, language === "zh" ? zh : en]);
  return /** @type {{ [K in keyof T]: T[K][0] }} */ (Object.fromEntries(chosen));
}

/**
 * Puts values into a text's {names}.
 * @param {string} text
 * @param {Record<string, unknown>} values
 */
export const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
