package packet

import (
	"crypto/hmac"
	"crypto/sha256"
	"testing"
	"time"
)

const englandFlag, walesFlag = "🏴\U000E0067\U000E0062\U000E0065\U000E006E\U000E0067\U000E007F",
	"🏴\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F"

func lockedWith(t *testing.T, passphrase string) *Packet {
	t.Helper()
	order := DefaultOrder()
	order.Passphrase = &passphrase
	p, err := order.Packet(NewNo(time.Now()))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPassphrasesThatLookTheSameAreTheSame(t *testing.T) {
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{"新年快乐❤\uFE0F", "新年快乐❤", true},
		{"新年快乐❤\uFE0F", "新年快乐❤\uFE0E", true},
		{"\uFEFF 新年\u200B快乐\u202C", "新年快乐", true},
		{"葛\U000E0100\u3164", "葛", true},
		{"cafe\u200D\u0301", "café", true},
		{"it’s  “new”\u00A0year", `it's "new" year`, true},
		{"新年快乐❤", "新年快乐", false},
		{"new year", "newyear", false},
		{"New", "new", false},
		{"👍🏽", "👍", false},
		{englandFlag, walesFlag, false},
	} {
		if lockedWith(t, test.a).opensWith(test.b) != test.same || lockedWith(t, test.b).opensWith(test.a) != test.same {
			t.Errorf("%+q and %+q: want same to be %t", test.a, test.b, test.same)
		}
	}
}

func TestPassphraseStoredWithInvisibleCharactersStillOpens(t *testing.T) {
	const passphrase = "it’s  新年❤\uFE0F"
	p := lockedWith(t, passphrase)
	mac := hmac.New(sha256.New, p.Secret)
	mac.Write([]byte(passphrase))
	p.Passphrase = mac.Sum(nil)
	if !p.opensWith(" "+passphrase) || p.opensWith("新年") {
		t.Error("it does not open as it did")
	}
}

func TestInvisiblePassphraseIsBlank(t *testing.T) {
	if checkPassphrase("\u200B \uFE0F") == nil {
		t.Error("it was accepted, though a grab without a passphrase would open it")
	}
}
