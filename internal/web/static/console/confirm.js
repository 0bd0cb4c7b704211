import { Failure } from "./components.js";
import { useAction } from "./load.js";
import { session } from "./session.js";
import { texts } from "./texts.js";
import { html, useId, useLayoutEffect, useRef } from "./view.js";

const t = texts({ back: ["返回", "Go back"] });

/**
 * Asks before a change, for as long as it is drawn. It closes once onConfirm succeeds, and shows why if that fails.
 * @param {{ title: string, action: string, dismiss?: string, onConfirm: () => Promise<unknown>, onClose: () => void,
 *   children: import("./view.js").Children }} props
 */
export function Confirm({ title, action, dismiss = t.back, onConfirm, onClose, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const id = useId();
  const { busy, error, run } = useAction();
  const { expired } = session.use();
  useLayoutEffect(() => {
    if (expired) return; // a modal dialog would block the sign-in form
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, [expired]);
  /** @param {Event} event */
  function onEscape(event) {
    event.preventDefault();
    if (!busy) onClose();
  }
  return html`
    <dialog ref=${dialog} class="dialog" closedby=${busy ? "none" : "closerequest"} aria-labelledby=${id} onCancel=${onEscape}>
      <h2 id=${id}>${title}</h2>
      ${children}
      <${Failure} error=${error} />
      <div class="row end">
        <button type="button" class="button" name="dismiss" disabled=${busy} onClick=${onClose}>${dismiss}</button>
        <button type="button" class="button primary" name="confirm" aria-busy=${busy} onClick=${() => run(() => onConfirm().then(onClose))}>${action}</button>
      </div>
    </dialog>`;
}
