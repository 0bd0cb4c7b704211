// The user token moves from the link's fragment to the tab's storage. Frames of one origin share that storage,
// so each history entry keeps a key of its own to it.

function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given !== null) {
    const tokenKey = "hongbao.token." + crypto.getRandomValues(new Uint32Array(2)).join("");
    history.replaceState({ tokenKey }, "", location.pathname + location.search);
  }
  const key = history.state?.tokenKey;
  try {
    if (given !== null) sessionStorage.setItem(key, given);
    return key ? sessionStorage.getItem(key) : null;
  } catch {
    return given; // a frame may be denied storage
  }
}

/** Empty if there is none, or if it could not go in a header. */
export const token = /^[\w.-]{1,4096}$/.exec(takeToken() ?? "")?.[0] ?? "";

// A link that differs only in its token does not load the page again by itself.
addEventListener("popstate", () => location.reload());
