package packet

import (
	"crypto/hmac"
	"crypto/sha256"
	"strings"

	"golang.org/x/text/unicode/norm"

	"hongbao/internal/problem"
)

const (
	maxPassphraseCharacters = 100
	// MaxGuessBytes bounds the passphrase of a grab, with room for wide forms and spaces.
	MaxGuessBytes = 1024
)

// plainPassphrase removes the differences that keyboards make: surrounding spaces, and full or half width.
func plainPassphrase(text string) string { return strings.TrimSpace(norm.NFKC.String(text)) }

func checkPassphrase(text string) error {
	if len(text) <= MaxGuessBytes && plainPassphrase(text) == "" {
		return problem.Invalid("passphrase", "is blank; leave it out for a packet without one")
	}
	if len(text) <= MaxGuessBytes {
		text = strings.TrimSpace(text)
	}
	return CheckLabel("passphrase", text, maxPassphraseCharacters)
}

func (p *Packet) digestPassphrase(text string) []byte {
	mac := hmac.New(sha256.New, p.Secret)
	mac.Write([]byte(plainPassphrase(text)))
	return mac.Sum(nil)
}

// HasPassphrase reports whether a grab needs one.
func (p *Packet) HasPassphrase() bool { return len(p.Passphrase) > 0 }

func (p *Packet) opensWith(text string) bool {
	return !p.HasPassphrase() || hmac.Equal(p.Passphrase, p.digestPassphrase(text))
}
