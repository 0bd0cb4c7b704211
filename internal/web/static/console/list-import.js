import { Card, Loaded, Notice } from "./components.js";
import { Field, submitting } from "./fields.js";
import { Icon } from "./icons.js";
import { isQuestion, Refusal } from "./list-notes.js";
import { ListPreview } from "./list-preview.js";
import { Picker, readList, typedText } from "./list-reading.js";
import { useLoad } from "./load.js";
import { texts } from "./texts.js";
import { html, useRef, useState } from "./view.js";

/** @typedef {import("./list-reading.js").Choice} Choice */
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
});

/** @param {Destination & { file: File, typed: boolean, onBack: () => void }} props */
function Source({ file, typed, onBack, ...destination }) {
  const [choice, setChoice] = useState(/** @type {Choice} */ (typed ? typedText : {}));
  const load = useLoad(() => readList(file, destination.kind, choice), [choice]);
  return html`
    <div class="row between source">
      <strong><${Icon} name="statement" />${file.name}</strong>
      <button type="button" class="button" name="back" onClick=${onBack}>${t.other}</button>
    </div>
    <${Loaded} load=${load}>
      ${(/** @type {import("./list-reading.js").Reading} */ reading) => html`
        ${reading.refusal &&
        html`<${Notice} tone=${isQuestion(reading.refusal) ? "warn" : "bad"}>
          <${Refusal} note=${reading.refusal} />
        <//>`}
        <${Picker} reading=${reading} choice=${choice} onChoose=${setChoice} typed=${typed} />
        ${!reading.refusal && html`<${ListPreview} reading=${reading} ...${destination} />`}`}
    <//>`;
}

/** @param {Destination & { title: string, hint: string }} props */
export function ListImport({ title, hint, ...destination }) {
  const [pasted, setPasted] = useState("");
  const [source, setSource] = useState(/** @type {{ file: File, typed: boolean } | undefined} */ (undefined));
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  function upload() {
    const file = picker.current?.files?.[0];
    setSource(file && { file, typed: false });
  }
  const form = html`
    <form class="stack" onSubmit=${submitting(() => setSource({ file: new File([pasted], t.pasted), typed: true }))}>
      <${Field} name="pasted" label=${t[destination.kind]} hint=${t.hint} rows="8" spellcheck=${false} value=${pasted} onValue=${setPasted} />
      <input ref=${picker} type="file" hidden accept=".xlsx,.csv,.tsv,.txt" onChange=${upload} />
      <div class="row between">
        <button type="button" class="button" onClick=${() => picker.current?.click()}><${Icon} name="statement" />${t.upload}</button>
        <button type="submit" class="button primary" disabled=${!pasted.trim()}>${t.read}</button>
      </div>
    </form>`;
  return html`
    <${Card} title=${title} actions=${html`<button type="button" class="button quiet" name="cancel" onClick=${destination.onClose}>${t.cancel}</button>`}>
      <p class="lead">${hint}</p>
      ${source ? html`<${Source} ...${source} onBack=${() => setSource(undefined)} ...${destination} />` : form}
    <//>`;
}
