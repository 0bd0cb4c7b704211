// The recipients of the order form, read as any other list is while they are typed.
import { explain } from "./api.js";
import { Notice } from "./components.js";
import { Entries, Notes, Refusal } from "./list-notes.js";
import { Picker, readList, typedText } from "./list-reading.js";
import { useLoad } from "./load.js";
import { texts } from "./texts.js";
import { html, useEffect, useState } from "./view.js";

/** @typedef {import("./list-reading.js").Choice} Choice */

const t = texts({ doubts: ["请确认以下内容是否正确", "Check these before you pay"] });

const typingPauseMs = 300;
const maxShown = 20;

/** @param {string} text as it is typed */
export function useRecipients(text) {
  const [settled, settle] = useState({ text, choice: /** @type {Choice} */ (typedText) });
  useEffect(() => {
    if (text === settled.text) return;
    const timer = setTimeout(() => settle({ text, choice: typedText }), typingPauseMs);
    return () => clearTimeout(timer);
  }, [text]);
  const read = async () => (settled.text.trim() ? readList(new Blob([settled.text]), "users", settled.choice) : null);
  const load = useLoad(read, [settled]);
  const { data, error } = text.trim() && text === settled.text ? load : {};
  return {
    pending: Boolean(text.trim()) && !data && !error,
    users: data?.items ?? [],
    error: data?.refusal ? html`<${Refusal} note=${data.refusal} />` : error ? explain(error) : undefined,
    retry: () => error && load.reload(),
    /** What was read and what was not, to show below the field. */
    preview:
      data &&
      html`
        <${Picker} reading=${data} choice=${settled.choice} typed
          onChoose=${(/** @type {Choice} */ choice) => settle({ text, choice })} />
        ${data.items.length > 0 && html`<${Entries} items=${data.items} max=${maxShown} />`}
        ${data.skipped_count > 0 && html`<${Notes} notes=${data.skipped} count=${data.skipped_count} />`}
        <${Doubts} notes=${data.doubts} />`,
  };
}

/** @param {{ notes: import("./list-notes.js").Note[] }} props */
const Doubts = ({ notes }) =>
  notes.length > 0 &&
  html`<${Notice} tone="warn"><strong>${t.doubts}</strong><${Notes} notes=${notes} count=${notes.length} /><//>`;
