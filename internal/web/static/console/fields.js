import { html, useId } from "./view.js";

/**
 * A labelled control: a select if it has options, a textarea if it has rows, else an input. Other props go to the control.
 * @param {{ label: string, value: string, onValue: (value: string) => void, hint?: import("./view.js").Children, error?: string,
 *   unit?: string, options?: [value: string, label: string][], rows?: number }} props
 */
export function Field({ label, value, onValue, hint, error, unit, options, ...rest }) {
  const id = useId();
  const note = error || hint;
  const onInput = (/** @type {{ currentTarget: HTMLInputElement }} */ event) => onValue(event.currentTarget.value);
  const control = { id, value, onInput, autocomplete: "off", "aria-invalid": Boolean(error), "aria-describedby": note ? `${id}-note` : null, ...rest };
  return html`
    <div class="field">
      <label for=${id}>${label}</label>
      <div class="control">
        ${
          options
            ? html`<select ...${control} onChange=${onInput}>${options.map(([option, text]) => html`<option value=${option}>${text}</option>`)}</select>`
            : html`<${rest.rows ? "textarea" : "input"} ...${control} />`
        }
        ${unit && html`<span class="unit">${unit}</span>`}
      </div>
      ${note && html`<p id="${id}-note" class=${error ? "field-error" : "hint"}>${note}</p>`}
    </div>`;
}

/** Keeps the browser from sending a form itself. */
export const submitting = (/** @type {() => unknown} */ handle) => (/** @type {Event} */ event) => {
  event.preventDefault();
  handle();
};
