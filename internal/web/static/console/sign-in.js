import { ApiError, api, explain } from "./api.js";
import { Notice, useTitle } from "./components.js";
import { Field, submitting } from "./fields.js";
import { useAction } from "./load.js";
import { session, startSession } from "./session.js";
import { Brand, LanguageSwitch } from "./shell.js";
import { texts } from "./texts.js";
import { html, useState } from "./view.js";

const minPasswordCharacters = 10;
const maxPasswordBytes = 72;

const t = texts({
  signIn: ["登录", "Sign in"],
  signInLead: ["发红包、办红包雨、查看每一笔账。", "Send packets, run rains, and follow every fen."],
  setUp: ["设置管理员账号", "Set up your login"],
  setUpLead: ["链接仅限使用一次，也可为已有账号重置密码。", "This link works once. An existing name gets a new password."],
  finish: ["完成设置并登录", "Save and sign in"],
  toSignIn: ["已有账号，直接登录", "I already have a login"],
  name: ["账号", "Name"],
  password: ["密码", "Password"],
  repeat: ["确认密码", "Password again"],
  noName: ["请输入账号", "Enter a name."],
  noPassword: ["请输入密码", "Enter your password."],
  short: ["密码至少 10 个字符", "Use at least 10 characters."],
  long: ["密码过长，最多 72 字节", "Use at most 72 bytes."],
  differs: ["两次输入的密码不一致", "The two passwords differ."],
  wrong: ["账号或密码错误", "The name or the password is wrong."],
  guesses: ["密码错误次数过多，请一分钟后再试", "Too many wrong passwords. Wait a minute."],
  usedLink: ["设置链接已使用或已过期，请获取新链接", "This set-up link was used or has expired. Get a new one."],
  expired: ["登录已过期。重新登录后可继续刚才的操作。", "Your login has expired. Sign in to carry on where you were."],
  newLink: ["首次使用或忘记密码？在服务器上获取设置链接：", "New here, or lost your password? Get a set-up link on the server:"],
});

/** @param {string} password @param {string} repeated */
function checkNewPassword(password, repeated) {
  if ([...password].length < minPasswordCharacters) return { password: t.short };
  if (new TextEncoder().encode(password).length > maxPasswordBytes) return { password: t.long };
  return password === repeated ? {} : { repeated: t.differs };
}

/** @param {unknown} error @param {boolean} settingUp */
function refusal(error, settingUp) {
  const status = error instanceof ApiError && error.status;
  if (status === 401) return settingUp ? t.usedLink : t.wrong;
  return status === 429 ? t.guesses : explain(error);
}

/** @param {{ setUpToken: string, onLeaveSetUp: () => void }} props with a token, it sets a password instead of asking for it */
export function SignIn({ setUpToken, onLeaveSetUp }) {
  const settingUp = setUpToken !== "";
  const { operator, expired } = session.get();
  const [name, setName] = useState(operator);
  const [password, setPassword] = useState("");
  const [repeated, setRepeated] = useState("");
  const [tried, setTried] = useState(false);
  const { busy, error, run } = useAction();
  const title = settingUp ? t.setUp : t.signIn;
  useTitle(title);
  /** @type {Record<string, string | false | undefined>} */
  const problems = { name: !name.trim() && t.noName, ...(settingUp ? checkNewPassword(password, repeated) : { password: !password && t.noPassword }) };
  async function submit() {
    setTried(true);
    if (Object.values(problems).some(Boolean)) return;
    startSession(await api("POST", settingUp ? "/setup" : "/login", { body: { name, password, link: setUpToken } }));
    onLeaveSetUp();
  }
  return html`
    <main class="gate">
      <form class="card" novalidate onSubmit=${submitting(() => run(submit))}>
        <div class="row between"><${Brand} /><${LanguageSwitch} /></div>
        <div><h1>${title}</h1><p class="lead">${settingUp ? t.setUpLead : t.signInLead}</p></div>
        ${expired && !settingUp && !error && html`<${Notice} tone="warn">${t.expired}<//>`}
        ${error && html`<${Notice} tone="bad">${refusal(error, settingUp)}<//>`}
        <${Field} name="name" label=${t.name} autocomplete="username" autocapitalize="none" value=${name} onValue=${setName} error=${tried && problems.name} />
        <${Field} name="password" type="password" label=${t.password} autocomplete=${settingUp ? "new-password" : "current-password"}
          value=${password} onValue=${setPassword} hint=${settingUp && t.short} error=${tried && problems.password} />
        ${
          settingUp &&
          html`<${Field} name="repeated" type="password" label=${t.repeat} autocomplete="new-password" value=${repeated} onValue=${setRepeated} error=${tried && problems.repeated} />`
        }
        <button type="submit" class="button primary" aria-busy=${busy}>${settingUp ? t.finish : t.signIn}</button>
        ${settingUp && html`<button type="button" class="button quiet" onClick=${onLeaveSetUp}>${t.toSignIn}</button>`}
        ${(!settingUp || error) && html`<p class="hint">${t.newLink} <code>hongbao operator link</code></p>`}
      </form>
    </main>`;
}
