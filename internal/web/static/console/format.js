import { formatAmount } from "../shared/money.js";
import { decimalsOf, session } from "./session.js";

/** @param {number | bigint} minor @param {string} currency */
export const money = (minor, currency) => formatAmount(minor, decimalsOf(currency), currency);

/** @param {number | bigint} value */
export const number = (value, maximumFractionDigits = 0) => new Intl.NumberFormat("en", { maximumFractionDigits }).format(value);

/** @param {number} fraction */
export const percent = (fraction) => fraction.toLocaleString("en", { style: "percent", maximumSignificantDigits: 3 });

/**
 * A time on the server's wall clock, as 2027-02-06 20:00:00.
 * @param {string | number} time RFC 3339, or milliseconds
 */
export const dateTime = (time) => new Date(time).toLocaleString("sv", { timeZone: session.get().time_zone });

/**
 * The instant at which the server's wall clock shows a time, or NaN if it never does.
 * @param {string} wall as a datetime-local field gives it
 */
export function instantOf(wall) {
  const wanted = Date.parse(`${wall}Z`);
  if (Number.isNaN(wanted)) return Number.NaN;
  const shownAt = (/** @type {number} */ instant) => Date.parse(`${dateTime(instant).replace(" ", "T")}Z`);
  const guess = wanted - (shownAt(wanted) - wanted);
  const instant = guess - (shownAt(guess) - wanted); // the offset may differ across a change of clocks
  return shownAt(instant) === wanted ? instant : Number.NaN;
}
