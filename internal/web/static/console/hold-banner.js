import { get } from "./api.js";
import { Notice } from "./components.js";
import { useLoad } from "./load.js";
import { link } from "./router.js";
import { savedVersion } from "./saved-settings.js";
import { texts } from "./texts.js";
import { html } from "./view.js";

const pollMs = 3000;

const t = texts({
  held: ["系统已挂起：抢红包、退款和事件投递均已暂停。", "The service is on hold: grabs, refunds and events wait."],
  settings: ["前往设置", "Open settings"],
  rolledBack: ["数据库已回退到较早的状态，系统已挂起。", "The database went back in time, so the service is on hold."],
  stopped: [
    "抢红包、发红包、提现、退款和事件投递均已暂停，这里显示的余额和红包可能缺少最近的记录。",
    "Grabs, sends, withdrawals, refunds and events wait. The balances and packets shown here may lack recent changes.",
  ],
  cure: [
    "请立即联系技术人员。用 hongbao recover 补回丢失的记录之前，请勿解除挂起。",
    "Tell whoever runs the servers now. Keep the hold until they have entered what was lost, with hongbao recover.",
  ],
});

/** Says on every screen that the service is on hold, and whether that is because the database went back in time. */
export function HoldBanner() {
  /** @type {import("./load.js").Load<import("./saved-settings.js").Settings>} */
  const { data: settings } = useLoad(() => get("/v1/settings"), [savedVersion.use()], pollMs);
  if (!settings?.held) return null;
  const notice = settings.rolled_back
    ? html`<${Notice} tone="bad"><strong>${t.rolledBack}</strong><p>${t.stopped}</p><p>${t.cure}</p><//>`
    : html`<${Notice} tone="warn">${t.held} <a href=${link("settings")}>${t.settings}</a><//>`;
  return html`<div class="hold-banner">${notice}</div>`;
}
