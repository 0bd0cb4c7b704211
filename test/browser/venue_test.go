package browser

import (
	"strings"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// markup must be shown as text, wherever a user can put it.
const markup = `<img src=x onerror=alert(1)><b>&amp;`

// venue is a server with a rich sender.
type venue struct {
	*client.Client
	t        *testing.T
	url      string
	language string
}

func newVenue(t *testing.T, language string) *venue {
	t.Helper()
	_, err := chromium()
	testenv.Require(t, err)
	node := harness.Embedded.New(t).Serve(t)
	return &venue{Client: node.Client(), t: t, url: node.URL, language: language}
}

// say picks the words of the venue's language.
func (v *venue) say(english, chinese string) string {
	if v.language == "zh" {
		return chinese
	}
	return english
}

func (v *venue) ok(_ any, err error) {
	v.t.Helper()
	testenv.Require(v.t, err)
}

func (v *venue) fund(sender *string, amount int64) {
	v.t.Helper()
	if *sender == "" {
		*sender = v.say("Mei Lin", "林小满")
	}
	v.ok(v.Deposit(v.t.Context(), client.Transfer{UserID: *sender, Amount: amount}))
}

func (v *venue) packet(request client.SendRequest) string {
	v.t.Helper()
	v.fund(&request.SenderID, request.Amount)
	packet, err := v.Send(v.t.Context(), request)
	testenv.Require(v.t, err)
	return packet.ID
}

func (v *venue) rain(request client.RainRequest) string {
	v.t.Helper()
	v.fund(&request.SenderID, request.Amount)
	rain, err := v.CreateRain(v.t.Context(), request)
	testenv.Require(v.t, err)
	return rain.ID
}

func (v *venue) grab(id string, users ...string) {
	v.t.Helper()
	for _, user := range users {
		v.ok(v.Grab(v.t.Context(), client.GrabRequest{PacketID: id, UserID: user}))
	}
}

func (v *venue) link(path, user string) string {
	v.t.Helper()
	token, err := v.Token(v.t.Context(), client.TokenRequest{UserID: user})
	testenv.Require(v.t, err)
	return v.url + path + "#token=" + token.Token
}

func (v *venue) open(path, user string, options Options) *Page {
	v.t.Helper()
	options.Language = v.language
	return Open(v.t, v.link(path, user), options)
}

// showsWallet fails the test unless the page comes to show the user's balance, and that is more than nothing.
func (v *venue) showsWallet(p *Page, user string) {
	v.t.Helper()
	var shown string
	var wallet client.Wallet
	if !testenv.Within(testenv.Patience, func() bool {
		var err error
		shown = p.Text(".amount")
		wallet, err = v.Wallet(v.t.Context(), user, "")
		testenv.Require(v.t, err)
		digits := strings.TrimLeft(strings.NewReplacer("¥", "", ",", "", ".", "").Replace(shown), "0")
		return wallet.Balance.Sign() > 0 && digits == wallet.Balance.String()
	}) {
		v.t.Errorf("the page shows %s, and the wallet holds %s fen", shown, wallet.Balance)
	}
}

func phoneScreen(name string) string { return `[data-screen="` + name + `"]` }
