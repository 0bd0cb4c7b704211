/** @typedef {"zh" | "en"} Language */

const storageKey = "hongbao.language";

function stored() {
  try {
    return localStorage.getItem(storageKey);
  } catch {
    return null; // a frame may be denied storage
  }
}

/** @returns {Language} */
function detect() {
  for (const wish of [new URLSearchParams(location.search).get("lang"), stored(), ...navigator.languages]) {
    const code = wish?.toLowerCase().split(/[-_]/)[0];
    if (code === "zh" || code === "en") return code;
  }
  return "en";
}

/** From `?lang=`, then a stored choice, then the browser. */
export const language = detect();

/** The language as Intl names it. */
export const locale = language === "zh" ? "zh-CN" : "en";

document.documentElement.lang = locale;

/**
 * Stores the user's choice, and loads the page again in it.
 * @param {Language} choice
 */
export function chooseLanguage(choice) {
  const url = new URL(location.href);
  try {
    localStorage.setItem(storageKey, choice);
    url.searchParams.delete("lang");
  } catch {
    url.searchParams.set("lang", choice);
  }
  history.replaceState(history.state, "", url);
  location.reload();
}
