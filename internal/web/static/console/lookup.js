// What the screens that look something up share.
import { Field } from "./fields.js";
import { session } from "./session.js";
import { texts } from "./texts.js";
import { html } from "./view.js";

const t = texts({ currency: ["币种", "Currency"] });

/** Offers a choice only where there is one. @param {{ value: string, onValue: (value: string) => void }} props */
export function CurrencyField({ value, onValue }) {
  const codes = Object.keys(session.get().currencies).sort();
  return codes.length > 1 && html`<${Field} name="currency" label=${t.currency} options=${codes.map((code) => [code, code])} value=${value} onValue=${onValue} />`;
}

/**
 * @param {{ label: string, tabs: [name: string, label: import("./view.js").Children][], current: string, onChoose: (name: string) => void }} props
 */
export const Tabs = ({ label, tabs, current, onChoose }) => html`
  <div class="choices" role="group" aria-label=${label}>
    ${tabs.map(([name, text]) => html`<button type="button" name=${name} aria-pressed=${name === current} onClick=${() => onChoose(name)}>${text}</button>`)}
  </div>`;
