// The one way to read a list: the server reads it, and the operator chooses what the server would have to guess.
import { api } from "./api.js";
import { Field } from "./fields.js";
import { fill, texts } from "./texts.js";
import { html } from "./view.js";

/** @typedef {import("./list-notes.js").Note} Note */
/** @typedef {{ encoding?: string, sheet?: number, column?: number }} Choice what is missing or zero is not chosen */
/**
 * @typedef {Choice & { items: string[], skipped: Note[], skipped_count: number, doubts: Note[], refusal?: Note,
 *   sheets: string[], columns: { number: number, sample: string[] }[] }} Reading
 */

const t = texts({
  choose: ["请选择", "Choose…"],
  encoding: ["文件编码", "Encoding"],
  encodings: [
    { "utf-8": "UTF-8", gb18030: "简体中文（GBK、GB18030）", big5: "繁体中文（Big5）", "windows-1252": "西欧（Windows）" },
    {
      "utf-8": "UTF-8",
      gb18030: "Simplified Chinese (GBK, GB18030)",
      big5: "Traditional Chinese (Big5)",
      "windows-1252": "Western (Windows)",
    },
  ],
  sheet: ["读取哪个工作表", "Sheet to read"],
  column: ["读取哪一列", "Column to read"],
  numbered: ["第 {number} 列：{sample}", "Column {number}: {sample}"],
  all: ["所有列", "Every column"],
});

const maxFileBytes = 3_000_000; // in base64, this fits the 4 MB of a request
const allColumns = -1;

/** The encoding of a Blob that is made from a string. */
export const typedText = { encoding: "utf-8" };

/** @param {Blob} file @param {"users" | "addresses"} kind @param {Choice} choice @returns {Promise<Reading>} */
export async function readList(file, kind, choice) {
  if (file.size > maxFileBytes) {
    const nothing = { items: [], skipped: [], skipped_count: 0, doubts: [], sheets: [], columns: [] };
    return { ...nothing, refusal: { reason: "too_large" } };
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return api("POST", "/lists/read", { body: { kind, data, ...choice } });
}

/**
 * A select for each thing that can be chosen. Another encoding or sheet has other columns, so it forgets the column.
 * @param {{ reading: Reading, choice: Choice, onChoose: (choice: Choice) => void, typed: boolean }} props
 */
export function Picker({ reading, choice, onChoose, typed }) {
  /** @param {keyof Choice} name @param {unknown[][]} options @param {(value: string) => Choice} choiceOf */
  const select = (name, options, choiceOf) => html`
    <${Field} name=${name} label=${t[name]} options=${[["", t.choose], ...options]} value=${String(reading[name] || "")}
      onValue=${(/** @type {string} */ value) => onChoose(choiceOf(value))} />`;
  const sheets = reading.sheets.map((name, index) => [index + 1, name]);
  const columns = reading.columns.map(({ number, sample }) => [
    number,
    fill(t.numbered, { number, sample: sample.join(", ") }),
  ]);
  const hasEncoding = !typed && (reading.encoding || reading.refusal?.reason === "which_encoding");
  const selects = [
    hasEncoding && select("encoding", Object.entries(t.encodings), (encoding) => ({ encoding })),
    sheets.length > 1 && select("sheet", sheets, (sheet) => ({ sheet: Number(sheet) })),
    columns.length > 1 &&
      select("column", [...columns, [allColumns, t.all]], (column) => ({ ...choice, column: Number(column) })),
  ];
  return selects.some(Boolean) && html`<div class="fields">${selects}</div>`;
}
