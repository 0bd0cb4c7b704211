// A screen's address is in the fragment: #/rains/ID?state=open.
import { store } from "./store.js";

/** @typedef {{ id: string, query: URLSearchParams }} ScreenProps id is the second part of the path, or empty. */

function read() {
  const [path = "", query] = location.hash.startsWith("#/") ? location.hash.slice(2).split("?") : [];
  const [section = "", id = ""] = path.split("/").map(decode);
  return { section, id, query: new URLSearchParams(query) };
}

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export const route = store(read());
addEventListener("hashchange", () => route.set(read()));

/** @typedef {Record<string, string | number | null | undefined>} Query Empty values are left out. */

/** @param {Query} query */
export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : "";
}

/** The href of a screen, as in link("users", "bob"). */
export function link(section = "", id = "", /** @type {Query} */ query = {}) {
  return `#/${section}${id && `/${encodeURIComponent(id)}`}${queryString(query)}`;
}

/** @param {string} href */
export function go(href) {
  location.hash = href;
}
