import { queryString } from "./router.js";
import { session } from "./session.js";
import { texts } from "./texts.js";

const t = texts({
  network: ["网络连接失败，请检查网络后重试", "The server cannot be reached. Check your connection and try again."],
  unavailable: ["服务暂时不可用，请稍后重试", "The service is unavailable for the moment. Try again shortly."],
  unauthorized: ["登录已过期，请重新登录", "Your login has expired. Sign in again."],
  forbidden: ["没有权限执行此操作", "You are not allowed to do this."],
  not_found: ["没有找到相关记录", "There is no such record."],
  rate_limited: ["操作太频繁，请稍后再试", "Too many requests. Wait a moment."],
  too_large: ["提交的内容过大", "That is too large to send."],
  invalid_request: ["提交的内容有误", "Something in the request is not valid."],
  insufficient_funds: ["出资账户余额不足", "The sender's balance is too low."],
  limit_exceeded: ["已超出限额", "That is over a limit."],
  wrong_state: ["当前状态下无法执行此操作", "That cannot be done in the present state."],
  other: ["出了点问题，请重试", "Something went wrong. Try again."],
});

/** A refusal, or with status 0 no answer at all. Its detail is the server's, in English. */
export class ApiError extends Error {
  constructor(status = 0, code = "network", detail = "") {
    super(detail || code);
    this.status = status;
    this.code = code;
    this.detail = detail;
  }
}

/** @param {unknown} error */
export function explain(error) {
  return (error instanceof ApiError && /** @type {Record<string, string>} */ (t)[error.code]) || t.other;
}

/** @param {string} path such as /v1/packets */
export const apiURL = (path, /** @type {import("./router.js").Query} */ query = {}) => `/console/api${path}${queryString(query)}`;

/** Totals may pass 2^53, and then come as BigInt. */
function exact(/** @type {string} */ _, /** @type {unknown} */ value, /** @type {{ source?: string }} */ { source = "" } = {}) {
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
}

/**
 * @template T
 * @param {string} method
 * @param {string} path
 * @param {{ query?: import("./router.js").Query, body?: unknown, headers?: Record<string, string>, timeoutMs?: number }} options
 * @returns {Promise<T>}
 */
export async function api(method, path, { query, body, headers, timeoutMs = 30_000 } = {}) {
  const request = {
    method,
    headers: { "X-Hongbao-Console": "1", "Content-Type": "application/json", ...headers },
    body: body === undefined ? null : JSON.stringify(body),
    signal: AbortSignal.timeout(timeoutMs),
  };
  let response, answer;
  try {
    response = await fetch(apiURL(path, query), request);
    answer = JSON.parse(await response.text(), exact);
  } catch {
    if (response?.status === 429) throw new ApiError(429, "rate_limited"); // a proxy's refusal is not JSON
    throw response ? new ApiError(503, "unavailable") : new ApiError();
  }
  if (response.ok) return answer;
  if (response.status === 401 && session.get().operator) session.set({ ...session.get(), expired: true });
  throw new ApiError(response.status, answer?.code ?? "unavailable", answer?.detail);
}

/**
 * @template T
 * @param {string} path
 * @param {import("./router.js").Query} query
 * @returns {Promise<T>}
 */
export const get = (path, query = {}) => api("GET", path, { query });
