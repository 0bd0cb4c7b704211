import { apiURL } from "./api.js";
import { Field } from "./fields.js";
import { Icon } from "./icons.js";
import { texts } from "./texts.js";
import { html, useRef, useState } from "./view.js";

const t = texts({
  link: ["领取链接", "Link"],
  qr: ["领取链接的二维码", "QR code of the link"],
  copy: ["复制链接", "Copy link"],
  copied: ["已复制", "Copied"],
  save: ["保存二维码", "Save QR code"],
  token: [
    "你的 App 打开链接时，需在末尾加上 #token=用户令牌。没有令牌时，页面会提示用户从 App 进入。",
    "Your app adds #token= and the user's token when it opens this link. Without one, the page asks people to come through your app.",
  ],
});

/** @param {{ packet: import("./packet-parts.js").Packet }} props */
export function Share({ packet }) {
  const address = `${location.origin}/${packet.kind === "rain" ? "r" : "p"}/${packet.id}`;
  const image = apiURL("/qr", { text: address });
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  const [copied, setCopied] = useState(false);
  function copy() {
    frame.current?.querySelector("input")?.select();
    setCopied(document.execCommand("copy")); // navigator.clipboard is missing on plain HTTP
  }
  return html`
    <div class="share" ref=${frame}>
      <img src=${image} alt=${t.qr} width="148" height="148" />
      <div class="stack">
        <${Field} name="link" label=${t.link} value=${address} readonly hint=${t.token} />
        <div class="row">
          <button type="button" class="button" onClick=${copy}>${copied ? html`<${Icon} name="check" />${t.copied}` : t.copy}</button>
          <a class="button" href=${image} download="${packet.id}.png">${t.save}</a>
        </div>
      </div>
    </div>`;
}
