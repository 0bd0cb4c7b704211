import { Card, Empty, Loaded, Pager, Screen, Settling } from "./components.js";
import { Field, submitting } from "./fields.js";
import { usePages } from "./load.js";
import { PacketDetail } from "./packet-detail.js";
import { NewButton, PacketTable, kinds, refreshMs, stateNames, terms } from "./packet-parts.js";
import { go, link } from "./router.js";
import { SendScreen } from "./send.js";
import { texts } from "./texts.js";
import { html, useEffect, useState } from "./view.js";

/** @typedef {import("./packet-parts.js").Kind} Kind */

const t = texts({
  all: ["全部", "All"],
  filter: ["筛选", "Filter"],
  noMatch: ["没有符合条件的记录", "Nothing matches"],
  clear: ["清除筛选", "Clear the filters"],
  packet: [
    ["还没有红包", "发出第一个红包后，领取进度会显示在这里。"],
    ["No packets yet", "Send the first one, and watch it being claimed here."],
  ],
  rain: [
    ["还没有红包雨", "定好预算和时间，让所有人一起来抢。"],
    ["No rains yet", "Set a budget and a time, and let the whole crowd play."],
  ],
});

/** @typedef {{ state: string, sender_id: string, campaign: string }} Filter */

/** @param {{ filter: Filter, onFilter: (filter: Filter) => void }} props */
function Filters({ filter, onFilter }) {
  const [typed, setTyped] = useState(filter);
  useEffect(() => setTyped(filter), Object.values(filter));
  return html`
    <form class="filters" onSubmit=${submitting(() => onFilter(typed))}>
      <${Field} name="state" label=${terms.state} options=${[["", t.all], ...Object.entries(stateNames)]} value=${typed.state}
        onValue=${(/** @type {string} */ state) => onFilter({ ...typed, state })} />
      <${Field} name="sender" label=${terms.sender} value=${typed.sender_id} onValue=${(/** @type {string} */ sender_id) => setTyped({ ...typed, sender_id })} />
      <${Field} name="campaign" label=${terms.campaign} value=${typed.campaign} onValue=${(/** @type {string} */ campaign) => setTyped({ ...typed, campaign })} />
      <button type="submit" class="button">${t.filter}</button>
    </form>`;
}

/** @param {{ kind: Kind, query: URLSearchParams }} props */
function PacketList({ kind, query }) {
  const { section, many } = kinds[kind];
  const filter = { state: query.get("state") ?? "", sender_id: query.get("sender_id") ?? "", campaign: query.get("campaign") ?? "" };
  const pages = usePages(`/v1/${section}`, filter, refreshMs);
  const empty = Object.values(filter).some(Boolean)
    ? html`<${Empty} icon="search" title=${t.noMatch}><a class="button" href=${link(section)}>${t.clear}</a><//>`
    : html`<${Empty} icon=${kind} title=${t[kind][0]} hint=${t[kind][1]}><${NewButton} kind=${kind} plain /><//>`;
  return html`
    <${Screen} title=${many} actions=${html`<${NewButton} kind=${kind} />`}>
      <${Card}>
        <${Filters} filter=${filter} onFilter=${(/** @type {Filter} */ next) => go(link(section, "", next))} />
        <${Settling} when=${pages.data?.settling} />
        <${Loaded} load=${pages}>${() => (pages.data?.items.length ? html`<${PacketTable} packets=${pages.data.items} />` : empty)}<//>
        <${Pager} pages=${pages} />
      <//>
    <//>`;
}

/** @param {Kind} kind @returns {(props: import("./router.js").ScreenProps) => import("./view.js").Children} */
const screenOf =
  (kind) =>
  ({ id, query }) => {
    if (id === "new") return html`<${SendScreen} kind=${kind} />`;
    return id ? html`<${PacketDetail} kind=${kind} id=${id} />` : html`<${PacketList} kind=${kind} query=${query} />`;
  };

export const PacketsScreen = screenOf("packet");
export const RainsScreen = screenOf("rain");
