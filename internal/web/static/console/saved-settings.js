import { ApiError, api, get } from "./api.js";
import { Notice } from "./components.js";
import { useLoad } from "./load.js";
import { store } from "./store.js";
import { texts } from "./texts.js";
import { html, useState } from "./view.js";

/** @typedef {"sending" | "grabbing" | "history" | "held"} SwitchName */
/** @typedef {"user_rate" | "ip_rate" | "ban_after" | "ban_seconds"} RateName */
/** @typedef {"max_packet_amount" | "daily_amount" | "daily_count"} LimitName */
/** @typedef {"deny_users" | "allow_users" | "deny_addresses" | "allow_addresses" | "unlimited_senders"} ListName */
/**
 * @typedef {{ version: number, rolled_back: boolean }
 *   & { send_limits: Record<string, Partial<Record<LimitName, number>> | undefined> }
 *   & Record<SwitchName, boolean> & Record<RateName, number> & Record<ListName, string[]>} Settings
 */
/** @typedef {(change: Partial<Settings>) => Promise<boolean>} Save False if someone else had changed the settings. */

const t = texts({
  saved: ["已保存，2 秒内在所有节点生效。", "Saved. Every node follows within 2 seconds."],
  conflict: ["未保存：其他人刚刚修改了设置。已载入最新内容，请确认后再次保存。", "Not saved: someone else has just changed the settings. Their change is shown now. Check yours and save again."],
});

/** The version that was last saved from this page, so that what shows the settings elsewhere can follow at once. */
export const savedVersion = store(0);

/** The settings, and a way to change them that never overwrites a change which the operator has not seen. */
export function useSettings() {
  /** @type {import("./load.js").Load<Settings>} */
  const load = useLoad(() => get("/v1/settings"), []);
  const [last, setLast] = useState(/** @type {{ settings: Settings, saved: boolean } | null} */ (null));
  const data = last && last.settings.version >= (load.data?.version ?? 0) ? last.settings : load.data;

  /** @type {Save} */
  async function save(change) {
    try {
      /** @type {Settings} */
      const settings = await api("PUT", "/v1/settings", { body: { ...change, version: data?.version } });
      setLast({ settings, saved: true });
      savedVersion.set(settings.version);
      return true;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      setLast({ settings: await get("/v1/settings"), saved: false });
      return false;
    } finally {
      scrollTo(0, 0); // to the notice
    }
  }
  const notice = last && html`<${Notice} tone=${last.saved ? "good" : "bad"}>${last.saved ? t.saved : t.conflict}<//>`;
  return { load: { ...load, data }, save, notice, saved: last?.saved };
}
