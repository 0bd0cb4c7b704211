import { Failure } from "../console/components.js";
import { Field, submitting } from "../console/fields.js";
import { useAction } from "../console/load.js";
import { fill, texts } from "../console/texts.js";
import { html, useEffect, useState } from "../console/view.js";
import { language } from "../shared/language.js";
import { call } from "./api.js";

const t = texts({
  people: [["小明", "小红", "老王"], ["bob", "carol", "dave"]],
  phone: ["{user} 的手机", "{user}’s phone"],
  another: ["再换个人试试", "Try it as someone else"],
  placeholder: ["任意用户 ID", "Any user id"],
  add: ["添加手机", "Add a phone"],
});

/** The real page of a packet or a rain, once for each person. @param {{ packet: import("./api.js").Packet }} props */
export function Phones({ packet }) {
  const [phones, setPhones] = useState(/** @type {{ user_id: string, token: string }[]} */ ([]));
  const [typed, setTyped] = useState("");
  const { busy, error, run } = useAction();
  const isRain = packet.kind === "rain";

  /** @param {string[]} users */
  async function add(users) {
    const fresh = users.filter((user) => user && !phones.some((phone) => phone.user_id === user));
    const tokens = await Promise.all(fresh.map((user_id) => call("/tokens", { user_id })));
    setPhones([...phones, ...tokens]);
    setTyped("");
  }
  useEffect(() => {
    run(() => add(t.people.slice(0, isRain ? 1 : undefined)));
  }, []);
  return html`
    <div class="phones">
      ${phones.map(
        ({ user_id: user, token }) => html`
          <figure key=${user}>
            <figcaption>${fill(t.phone, { user })}</figcaption>
            <div class="phone">
              <iframe title=${fill(t.phone, { user })} src="/${isRain ? "r" : "p"}/${packet.id}?lang=${language}#token=${token}" />
            </div>
          </figure>`,
      )}
    </div>
    <form class="another" onSubmit=${submitting(() => run(() => add([typed.trim()])))}>
      <${Field} name="user" label=${t.another} placeholder=${t.placeholder} value=${typed} onValue=${setTyped} />
      <button type="submit" class="button" aria-busy=${busy}>${t.add}</button>
    </form>
    <${Failure} error=${error} />`;
}
