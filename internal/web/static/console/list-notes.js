// The words for what the server says about a list that it read.
import { number } from "./format.js";
import { fill, texts } from "./texts.js";
import { html } from "./view.js";

/** @typedef {{ reason: keyof typeof reasons, line?: number, text?: string }} Note */

const t = texts({ line: ["第 {line} 行", "Line {line}"], more: ["另有 {count} 条未列出", "and {count} more"] });

const reasons = texts({
  title: ["标题", "A title"],
  header: ["表头", "The header"],
  duplicate: ["重复", "A repeat"],
  empty_cell: ["所选的列为空", "Nothing in the chosen column"],
  other_sheet: ["其他工作表，未读取", "Another sheet, which was not read"],

  wordy: ["像是标题、备注或多个 ID", "Looks like a title, a remark or several ids"],
  formatted: ["像是被表格改写过的数字或日期", "Looks like a number or a date that was reformatted"],
  rounded: ["第 15 位之后全是 0，可能已被 Excel 截断", "Only zeros after the 15th digit: Excel may have cut it"],
  hidden: ["所在行被隐藏或已被筛选掉", "Its row is hidden or filtered out"],
  encoding: ["如果这里是乱码，请换一种文件编码", "If this looks garbled, choose another encoding"],

  which_encoding: [
    "无法确定文件的编码，请选择。中文版 Excel 保存的 CSV 是 GBK。",
    "The encoding is unclear, so choose it. Chinese Excel saves CSV in GBK.",
  ],
  which_sheet: ["文件有多个工作表，请选择要读取哪一个。", "There are several sheets. Choose the one to read."],
  ambiguous: ["内容有多列，请选择要读取哪一列。", "There are several columns. Choose the one to read."],

  not_text: [
    "无法按此编码读取。请换一种编码，或另存为 .xlsx 或“CSV UTF-8”。",
    "This is not text in that encoding. Choose another, or save it as .xlsx or as “CSV UTF-8”.",
  ],
  not_xlsx: ["无法打开此文件。请另存为不带密码的 .xlsx 文件。", "This file cannot be opened. Save it as .xlsx, without a password."],
  too_large: ["内容过多。文件最大 3 MB（解压后 32 MB），名单最多 100,000 条。请只保留需要的那一列。", "This is too large. A file may have 3 MB (32 MB unzipped), and a list 100,000 entries. Keep only the column that you need."],
  bad_quote: ["引号不成对或位置不对。请删除多余的引号，或上传 .xlsx 文件。", "A quotation mark is unclosed or out of place. Remove it, or upload an .xlsx file."],
  ragged: [
    "这一行的列数比表头多。请检查多余的分隔符，并确认要读取的列。",
    "This line has more cells than the header. Look for a stray separator, and check the column to read.",
  ],
  mangled: ["这个 ID 已被表格当作数字或日期改写，无法还原。请先将该列设为“文本”格式，再从原始数据重新粘贴。", "A spreadsheet has turned this id into a number or a date, and the original is lost. Format the column as Text, then paste the ids again from their source."],
  bad_user: ["这不是有效的用户 ID：最长 128 字节，且不能包含换行等控制字符。", "This cannot be a user id, which has at most 128 bytes and no line breaks or other control characters."],
  bad_address: ["这不是有效的 IP 地址或网段，请参考 203.0.113.7 或 203.0.113.0/24。", "This is neither an IP address nor a range. Write it like 203.0.113.7 or 203.0.113.0/24."],
  empty: ["没有读到任何内容。", "There is nothing in it to read."],
});

const maxShown = 100;

const lineOf = (/** @type {Note} */ { line }) => line && fill(t.line, { line });

/** Whether a refusal only asks for a choice. @param {Note} note */
export const isQuestion = ({ reason }) => ["which_encoding", "which_sheet", "ambiguous"].includes(reason);

/** @param {{ note: Note }} props */
export const Refusal = ({ note }) => html`
  ${note.line && html`<strong class="place">${lineOf(note)} <code>${note.text}</code></strong>`}
  ${reasons[note.reason]}`;

/** @param {{ items: string[], max: number }} props */
export const Entries = ({ items, max }) => html`
  <ul class="entries">
    ${items.slice(0, max).map((item) => html`<li><span>${item}</span></li>`)}
    ${items.length > max && html`<li><small>${fill(t.more, { count: number(items.length - max) })}</small></li>`}
  </ul>`;

/** @param {{ notes: Note[], count: number }} props */
export function Notes({ notes, count }) {
  const shown = notes.slice(0, maxShown);
  return html`
    <ul class="notes">
      ${shown.map((note) => html`<li><small>${lineOf(note)}</small><code>${note.text}</code><small>${reasons[note.reason]}</small></li>`)}
      ${count > shown.length && html`<li><small /><small>${fill(t.more, { count: count - shown.length })}</small></li>`}
    </ul>`;
}
