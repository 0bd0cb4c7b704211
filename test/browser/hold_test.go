package browser

import (
	"testing"

	"hongbao/client"
)

const holdBanner = ".hold-banner"

func TestConsoleSaysOnEveryScreenThatTheDatabaseWentBack(t *testing.T) {
	inOffice(t, func(o *office) {
		o.packet(client.SendRequest{Amount: 800, Count: 8})
		o.visit("users")
		o.ok(o.PutSettings(o.t.Context(), client.Settings{Held: new(true)}))
		o.WaitText(holdBanner+" .warn", o.say("on hold", "已挂起"))
		o.screens("held")

		o.storage.Operate(o.t, "hold")
		wentBack := o.say("went back in time", "回退")
		for _, path := range Eval[[]string](o.Page, `[...document.querySelectorAll(".sidebar nav a")].map(a => a.hash)`) {
			o.Click(`.sidebar nav a[href$="` + path + `"]`)
			o.Wait(`.sidebar nav a[aria-current][href$="` + path + `"]`)
			o.WaitText(holdBanner+" [role=alert]", wentBack)
		}
		o.visit("")
		o.WaitText("main > .notice", o.say("in doubt", "有待核实"))
		o.screens("rolled-back")

		o.visit("settings")
		o.Click(named("held"))
		o.Click(submitButton)
		o.WaitText("dialog [role=alert]", wentBack)
		o.screens("rolled-back-resume")
		o.Click(confirmButton)
		o.Wait(".notice.good")
		o.Until(`!document.querySelector("` + holdBanner + `")`)
	})
}
