import { useLayoutEffect, useState } from "./view.js";

/**
 * A value that outlives screens. A component that calls use() is drawn again when it changes.
 * @template T
 * @param {T} value
 */
export function store(value) {
  /** @type {Set<() => void>} */
  const watchers = new Set();
  return {
    get: () => value,
    /** @param {T} next */
    set(next) {
      value = next;
      for (const watcher of watchers) watcher();
    },
    use() {
      const [, setVersion] = useState(0);
      useLayoutEffect(() => {
        const watcher = () => setVersion((version) => version + 1);
        watchers.add(watcher);
        return () => watchers.delete(watcher);
      }, []);
      return value;
    },
  };
}
