// The closed envelope: sealed, counting down, asking for its passphrase, or too late.
import { formatCountdown, hasSlept, serverNow, sleep } from "../shared/clock.js";
import { avatar, button, element, reducedMotion, setText } from "../shared/dom.js";
import { common } from "../shared/phone-texts.js";
import { showScreen } from "../shared/phone.js";
import { texts } from "./texts.js";

/**
 * @typedef {import("../shared/api.js").Packet} Packet
 * @typedef {import("../shared/dom.js").Child} Child
 * @typedef {{unseal: () => Promise<void>, refusePassphrase: () => void}} Envelope
 */

const spinMs = 600;
const unsealMs = 450; // as in packet.css

/**
 * @param {Packet} packet
 * @param {string} headline
 * @param {Child} extra
 */
function flap(packet, headline, extra) {
  return element("div", "flap",
    element("p", "sender", avatar(packet.sender_id), element("bdi", "", texts.from(packet.sender_id))),
    element("h1", headline.length > 32 ? "long" : "", headline),
    extra);
}

/**
 * @param {Packet} packet
 * @param {keyof typeof texts.endings} ending
 * @param {() => void} onDetails
 */
export function showEnded(packet, ending, onDetails) {
  const [headline = "", note] = texts.endings[ending];
  showScreen(ending, element("section", "envelope ended",
    flap(packet, headline, element("p", "note", note)),
    element("div", "pocket", element("span", "coin"), button("see-claims", texts.seeClaims, onDetails))));
}

function passphraseField() {
  const field = Object.assign(element("input", ""), {
    placeholder: texts.passphrase, required: true, maxLength: 200, autocomplete: "off", autocapitalize: "none", spellcheck: false,
  });
  field.setAttribute("aria-label", texts.passphrase);
  return field;
}

/**
 * Keeps the coin locked until the packet opens.
 * @param {Packet} packet
 * @param {HTMLButtonElement} coin
 * @param {HTMLElement} caption
 * @param {() => void} onClockLost
 */
function countDown(packet, coin, caption, onClockLost) {
  const time = element("strong", "countdown");
  caption.replaceChildren(texts.opensIn, time);
  const tick = () => {
    const leftMs = Date.parse(packet.opens_at) - serverNow();
    if (hasSlept()) return onClockLost();
    setText(time, formatCountdown(leftMs));
    coin.disabled = leftMs > 0;
    if (coin.disabled) setTimeout(tick, leftMs % 1000 || 1000);
    else caption.replaceChildren(texts.shares(packet.count));
  };
  tick();
}

/**
 * @param {Packet} packet
 * @param {(envelope: Envelope, passphrase: string) => void} onOpen
 * @param {() => void} onClockLost
 */
export function showSealed(packet, onOpen, onClockLost) {
  const field = passphraseField();
  const complaint = element("p", "complaint");
  const coin = element("button", "coin", texts.open);
  const caption = element("p", "caption");
  const form = element("form", "envelope",
    flap(packet, packet.message || common.greeting, packet.has_passphrase && element("div", "passphrase", field, complaint)),
    element("div", "pocket", coin, caption));
  complaint.setAttribute("role", "alert");
  coin.setAttribute("aria-label", texts.openLabel);

  let spun = Promise.resolve();
  /** @type {Envelope} */
  const envelope = {
    async unseal() {
      if (reducedMotion.matches) return;
      await spun;
      form.classList.add("unsealed");
      await sleep(unsealMs);
    },
    refusePassphrase() {
      form.classList.remove("opening");
      setText(complaint, texts.wrongPassphrase);
      field.readOnly = false;
      field.focus();
      field.select();
    },
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    if (form.classList.contains("opening")) return;
    form.classList.add("opening");
    field.readOnly = true;
    setText(complaint, "");
    spun = sleep(spinMs);
    onOpen(envelope, field.value);
  };
  countDown(packet, coin, caption, onClockLost);
  showScreen("sealed", form);
}
