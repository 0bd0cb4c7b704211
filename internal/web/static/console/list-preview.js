import { Failure, Figures, Notice } from "./components.js";
import { Confirm } from "./confirm.js";
import { number } from "./format.js";
import { Entries, Notes } from "./list-notes.js";
import { useAction } from "./load.js";
import { fill, texts } from "./texts.js";
import { html, useState } from "./view.js";

const t = texts({
  read: ["已读取", "Read"],
  fresh: ["可新增", "New"],
  skipped: ["已跳过", "Skipped"],
  doubts: ["请确认以下内容是否正确", "Check these before you save"],
  leaveOut: ["不导入这些内容", "Leave these out"],
  add: ["添加 {count} 条", "Add {count}"],
  replace: ["替换整个名单", "Replace the list"],
  replacing: ["替换整个名单？", "Replace the whole list?"],
  effect: ["将添加 {added} 条，移除 {removed} 条。", "This adds {added} and removes {removed}."],
});

/**
 * What was read and what was not, and the only way to save it.
 * @param {import("./list-import.js").Destination & { reading: import("./list-reading.js").Reading }} props
 */
export function ListPreview({ reading, present, onSave, onClose }) {
  const [leaveOut, setLeaveOut] = useState(false);
  const [replacing, setReplacing] = useState(false);
  const { busy, error, run } = useAction();
  const removable = reading.doubts.filter((note) => note.reason !== "encoding"); // that one is about the whole file
  const doubted = new Set(leaveOut ? removable.map((note) => note.text) : []);
  const items = reading.items.filter((item) => !doubted.has(item));
  const known = new Set(present);
  const fresh = items.filter((item) => !known.has(item));
  const removed = present.length - (items.length - fresh.length);

  /** @param {string[]} list */
  async function save(list) {
    if (await onSave(list)) onClose();
  }
  const figures = [
    { label: t.read, value: number(items.length) },
    { label: t.fresh, value: number(fresh.length) },
    { label: t.skipped, value: number(reading.skipped_count + doubted.size) },
  ];
  return html`
    <${Figures} items=${figures} />
    ${reading.doubts.length > 0 &&
    html`
      <${Notice} tone="warn">
        <strong>${t.doubts}</strong>
        <${Notes} notes=${reading.doubts} count=${reading.doubts.length} />
        ${removable.length > 0 &&
        html`<label class="leave-out">
          <input type="checkbox" name="leave-out" checked=${leaveOut} onChange=${() => setLeaveOut(!leaveOut)} />${t.leaveOut}
        </label>`}
      <//>`}
    <div class="grid preview">
      <div>
        <h3>${t.read}</h3>
        <${Entries} items=${items} max=${60} />
      </div>
      ${reading.skipped_count > 0 && html`<div><h3>${t.skipped}</h3><${Notes} notes=${reading.skipped} count=${reading.skipped_count} /></div>`}
    </div>
    <${Failure} error=${error} />
    <div class="row end">
      ${removed > 0 && html`<button type="button" class="button danger" name="replace" onClick=${() => setReplacing(true)}>${t.replace}</button>`}
      <button type="button" class="button primary" name="add" disabled=${fresh.length === 0} aria-busy=${busy} onClick=${() => run(() => save([...present, ...fresh]))}>
        ${fill(t.add, { count: number(fresh.length) })}
      </button>
    </div>
    ${replacing &&
    html`
      <${Confirm} title=${t.replacing} action=${t.replace} onConfirm=${() => save(items)} onClose=${() => setReplacing(false)}>
        <p>${fill(t.effect, { added: number(fresh.length), removed: number(removed) })}</p>
      <//>`}`;
}
