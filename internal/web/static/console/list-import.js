import { api } from "./api.js";
import { Card, Loaded, Notice } from "./components.js";
import { Field, submitting } from "./fields.js";
import { Icon } from "./icons.js";
import { Refusal } from "./list-notes.js";
import { ListPreview } from "./list-preview.js";
import { useLoad } from "./load.js";
import { fill, texts } from "./texts.js";
import { html, useRef, useState } from "./view.js";

/** @typedef {import("./list-notes.js").Note} Note */
/**
 * @typedef {{ items: string[], skipped: Note[], skipped_count: number, doubts: Note[], column: number,
 *   columns: { number: number, sample: string[] }[], refusal?: Note }} Reading
 */
/** @typedef {{ kind: "users" | "addresses", present: string[], onSave: (items: string[]) => Promise<boolean>, onClose: () => void }} Destination */

const t = texts({
  users: ["粘贴用户 ID", "Paste user ids"],
  addresses: ["粘贴 IP 地址或网段", "Paste addresses or ranges"],
  hint: ["每行一个，或用逗号分隔，也可以直接从表格复制。保存前会先让你确认。", "One to a line, with commas, or straight from a spreadsheet. You check the result before anything is saved."],
  read: ["读取", "Read it"],
  upload: ["上传 Excel、CSV 或文本", "Upload Excel, CSV or text"],
  cancel: ["取消", "Cancel"],
  pasted: ["粘贴的内容", "What you pasted"],
  other: ["重新选择", "Start again"],
  column: ["读取哪一列", "Column to read"],
  choose: ["请选择", "Choose…"],
  numbered: ["第 {number} 列：{sample}", "Column {number}: {sample}"],
  all: ["所有列", "Every column"],
});

const maxFileBytes = 3_000_000; // in base64, this fits the 4 MB of a request
const findColumn = 0;
const allColumns = -1;

/** @param {Blob} file @param {string} kind @param {number} column @returns {Promise<Partial<Reading>>} */
async function read(file, kind, column) {
  if (file.size > maxFileBytes) return { refusal: { reason: "too_large" } };
  const data = btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
  return api("POST", "/lists/read", { body: { kind, column, data } });
}

/** @param {{ reading: Partial<Reading>, onChoose: (column: number) => void }} props */
function ColumnChoice({ reading: { columns = [], column = findColumn }, onChoose }) {
  if (columns.length < 2) return null;
  const options = [
    [String(findColumn), t.choose],
    ...columns.map(({ number, sample }) => [String(number), fill(t.numbered, { number, sample: sample.join(", ") })]),
    [String(allColumns), t.all],
  ];
  return html`<${Field} name="column" label=${t.column} options=${options} value=${String(column)} onValue=${(/** @type {string} */ value) => onChoose(Number(value))} />`;
}

/** @param {Destination & { file: File, onBack: () => void }} props */
function Source({ file, onBack, ...destination }) {
  const [column, setColumn] = useState(findColumn);
  const load = useLoad(() => read(file, destination.kind, column), [column]);
  return html`
    <div class="row between source">
      <strong><${Icon} name="statement" />${file.name}</strong>
      <button type="button" class="button" name="back" onClick=${onBack}>${t.other}</button>
    </div>
    <${Loaded} load=${load}>
      ${(/** @type {Partial<Reading>} */ reading) => html`
        ${reading.refusal && html`<${Notice} tone=${reading.refusal.reason === "ambiguous" ? "warn" : "bad"}><${Refusal} note=${reading.refusal} /><//>`}
        <${ColumnChoice} reading=${reading} onChoose=${setColumn} />
        ${!reading.refusal && html`<${ListPreview} reading=${reading} ...${destination} />`}`}
    <//>`;
}

/** @param {Destination & { title: string, hint: string }} props */
export function ListImport({ title, hint, ...destination }) {
  const [pasted, setPasted] = useState("");
  const [file, setFile] = useState(/** @type {File | undefined} */ (undefined));
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  const form = html`
    <form class="stack" onSubmit=${submitting(() => setFile(new File([pasted], t.pasted)))}>
      <${Field} name="pasted" label=${t[destination.kind]} hint=${t.hint} rows="8" spellcheck=${false} value=${pasted} onValue=${setPasted} />
      <input ref=${picker} type="file" hidden accept=".xlsx,.csv,.tsv,.txt" onChange=${() => setFile(picker.current?.files?.[0])} />
      <div class="row between">
        <button type="button" class="button" onClick=${() => picker.current?.click()}><${Icon} name="statement" />${t.upload}</button>
        <button type="submit" class="button primary" disabled=${!pasted.trim()}>${t.read}</button>
      </div>
    </form>`;
  return html`
    <${Card} title=${title} actions=${html`<button type="button" class="button quiet" name="cancel" onClick=${destination.onClose}>${t.cancel}</button>`}>
      <p class="lead">${hint}</p>
      ${file ? html`<${Source} file=${file} onBack=${() => setFile(undefined)} ...${destination} />` : form}
    <//>`;
}
