// Hooks that read from the server, and one that changes something there.
import { get } from "./api.js";
import { session } from "./session.js";
import { useEffect, useRef, useState } from "./view.js";

/**
 * @template T
 * @typedef {{ data: T | undefined, error: unknown, reload: () => void }} Load
 */

/**
 * Reads when the inputs change, and again every refreshMs while the page is visible. A failed refresh keeps the data.
 * @template T
 * @param {() => Promise<T>} read
 * @param {unknown[]} inputs plain values
 * @returns {Load<T>}
 */
export function useLoad(read, inputs, refreshMs = 0) {
  const key = JSON.stringify(inputs);
  const [state, setState] = useState(/** @type {{ key?: string, data?: T | undefined, error?: unknown }} */ ({}));
  const [attempt, setAttempt] = useState(0);
  const { expired } = session.use();
  useEffect(() => {
    if (expired) return;
    let wanted = true;
    let timer = 0;
    async function run() {
      const outcome = await read().then(
        (data) => ({ data, error: undefined }),
        (error) => ({ error }),
      );
      if (!wanted) return;
      setState((last) => ({ ...(last.key === key && last), ...outcome, key }));
      if (refreshMs) timer = setTimeout(refresh, refreshMs);
    }
    function refresh() {
      if (document.hidden) document.addEventListener("visibilitychange", refresh, { once: true });
      else run();
    }
    run();
    return () => {
      wanted = false;
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", refresh);
    };
  }, [key, attempt, expired]);
  const { data, error } = state.key === key ? state : {};
  function reload() {
    setState((last) => ({ ...last, error: undefined }));
    setAttempt((count) => count + 1);
  }
  return { data, error, reload };
}

/**
 * @template T
 * @typedef {{ items: T[], next_cursor: string | null, settling?: boolean }} Page
 */

/**
 * One page of a list at a time, for <Loaded> and <Pager>.
 * @template T
 * @param {string} path
 * @param {import("./router.js").Query} query
 * @returns {Load<Page<T>> & { previous: (() => void) | undefined, next: (() => void) | undefined }}
 */
export function usePages(path, query = {}, refreshMs = 0) {
  const list = JSON.stringify([path, query]);
  const [trail, setTrail] = useState({ list, cursors: /** @type {string[]} */ ([]) });
  const cursors = trail.list === list ? trail.cursors : [];
  const cursor = cursors.at(-1);
  /** @type {Load<Page<T>>} */
  const load = useLoad(() => get(path, { limit: 20, ...query, cursor }), [list, cursor], refreshMs);
  const following = load.data?.next_cursor;
  return {
    ...load,
    previous: cursor ? () => setTrail({ list, cursors: cursors.slice(0, -1) }) : undefined,
    next: following ? () => setTrail({ list, cursors: [...cursors, following] }) : undefined,
  };
}

/** Runs one change at a time, and keeps its failure. */
export function useAction() {
  const [state, setState] = useState({ busy: false, error: /** @type {unknown} */ (undefined) });
  const running = useRef(false);
  /** @param {() => Promise<unknown>} change */
  async function run(change) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true, error: undefined });
    const error = await change().then(
      () => undefined,
      (failure) => failure,
    );
    running.current = false;
    setState({ busy: false, error });
  }
  return { ...state, run };
}
