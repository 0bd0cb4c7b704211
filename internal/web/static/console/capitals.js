const digits = "零壹贰叁肆伍陆柒捌玖";

/** @type {[bigint, string][]} */
const units = [
  [100_000_000n, "亿"],
  [10_000n, "万"],
  [1000n, "仟"],
  [100n, "佰"],
  [10n, "拾"],
];

/** @param {bigint} value @returns {string} */
function whole(value) {
  const [size, unit] = units.find(([least]) => value >= least) ?? [];
  if (!size) return digits.charAt(Number(value));
  const rest = value % size;
  const gap = rest < size / 10n ? "零" : "";
  return whole(value / size) + unit + (rest ? gap + whole(rest) : "");
}

/** Writes an amount as on a cheque, where a slip of one digit stands out: 100050 fen is 壹仟元伍角. @param {bigint} fen above 0 */
export function inCapitals(fen) {
  const [yuan, jiao, cents] = [fen / 100n, (fen / 10n) % 10n, fen % 10n];
  const head = yuan ? `${whole(yuan)}元` : "";
  if (!jiao && !cents) return `${head}整`;
  return head + (jiao ? `${whole(jiao)}角` : head && "零") + (cents ? `${whole(cents)}分` : "");
}
