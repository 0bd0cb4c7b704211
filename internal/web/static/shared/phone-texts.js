import { language } from "./language.js";

const en = {
  otherLanguage: "中文",
  loading: "Loading…",
  reload: "Try again",
  greeting: "Best wishes and good fortune",
  inWallet: "Added to your wallet",
  paidElsewhere: "The sender will pay this out to you",
  obstacles: { offline: "Connection lost.", limited: "Too many tries.", busy: "It’s busy right now." },
  retrying: (/** @type {number} */ seconds) => (seconds > 1 ? ` Retrying in ${seconds} s` : " Retrying…"),
  refusals: {
    no_token: ["Open this in the app", "This link doesn’t say who you are. Go back to the app and open it from there."],
    token_expired: ["This link has expired", "Open it again from the app. Anything you have won is still yours."],
    unauthorized: ["This link isn’t valid", "It may have been cut short. Open it again from the app."],
    forbidden: ["This can’t be opened here", "It is meant for certain people, or opens only inside the app where it was sent."],
    not_allowed: ["This one isn’t for you", "Your account can’t take part in it."],
    not_found: ["No red packet here", "Check the link, or ask the sender for a new one."],
    frozen: ["On hold for now", "It is being checked. Anything you have won is still yours, so please come back later."],
    other: ["Something went wrong", "Anything you have won is still yours. Please try again."],
  },
};

/** @type {typeof en} */
const zh = {
  otherLanguage: "English",
  loading: "加载中…",
  reload: "重试",
  greeting: "恭喜发财，大吉大利",
  inWallet: "已存入钱包",
  paidElsewhere: "奖励将由发放方为你发放",
  obstacles: { offline: "网络不给力，", limited: "操作太频繁，", busy: "当前人数较多，" },
  retrying: (seconds) => (seconds > 1 ? `${seconds} 秒后自动重试` : "正在重试…"),
  refusals: {
    no_token: ["请在 App 内打开", "暂时无法确认你的身份，请返回 App 重新进入"],
    token_expired: ["链接已失效", "请返回 App 重新进入，已领到的红包不受影响"],
    unauthorized: ["链接无效", "链接可能不完整，请返回 App 重新进入"],
    forbidden: ["无法在这里领取", "该红包仅限指定用户领取，或需在原 App 内打开"],
    not_allowed: ["暂无领取资格", "当前账号无法参与本次活动"],
    not_found: ["红包不存在", "请检查链接是否正确，或联系发红包的人"],
    frozen: ["红包核对中", "已领到的红包不受影响，请稍后再来"],
    other: ["出了点小问题", "已领到的红包不受影响，请重试"],
  },
};

export const common = { en, zh }[language];
