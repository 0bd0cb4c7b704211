package packet

import (
	"crypto/hmac"
	"crypto/sha256"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"hongbao/internal/problem"
)

const (
	maxPassphraseCharacters = 100
	// MaxGuessBytes bounds the passphrase of a grab, with room for wide forms and spaces.
	MaxGuessBytes = 1024
)

// plainPassphrase removes the differences that keyboards make and readers do not see: invisible characters,
// full or half width, curly or straight quotes, and extra spaces.
func plainPassphrase(text string) string {
	text = strings.Map(dropInvisible, text)
	text = norm.NFKC.String(text)
	text = straightQuotes.Replace(text)
	return strings.Join(strings.Fields(text), " ")
}

var straightQuotes = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)

func dropInvisible(r rune) rune {
	const firstTag, lastTag = 0xE0020, 0xE007F // these tell one region's flag from another's
	isTag := firstTag <= r && r <= lastTag
	if !isTag && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
		return -1
	}
	return r
}

// formerPassphrase is the form whose digest the packets of earlier versions hold.
func formerPassphrase(text string) string { return strings.TrimSpace(norm.NFKC.String(text)) }

func checkPassphrase(text string) error {
	if len(text) <= MaxGuessBytes && plainPassphrase(text) == "" {
		return problem.Invalid("passphrase", "is blank; leave it out for a packet without one")
	}
	if len(text) <= MaxGuessBytes {
		text = strings.TrimSpace(text)
	}
	return CheckLabel("passphrase", text, maxPassphraseCharacters)
}

func (p *Packet) digestPassphrase(plain string) []byte {
	mac := hmac.New(sha256.New, p.Secret)
	mac.Write([]byte(plain))
	return mac.Sum(nil)
}

// HasPassphrase reports whether a grab needs one.
func (p *Packet) HasPassphrase() bool { return len(p.Passphrase) > 0 }

func (p *Packet) opensWith(text string) bool {
	return !p.HasPassphrase() ||
		hmac.Equal(p.Passphrase, p.digestPassphrase(plainPassphrase(text))) ||
		hmac.Equal(p.Passphrase, p.digestPassphrase(formerPassphrase(text)))
}
