// Package operator signs people in to the console.
package operator

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"

	"hongbao/internal/admin"
	"hongbao/internal/limit"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
)

const (
	// LoginLife is how long a browser stays signed in.
	LoginLife = 12 * time.Hour
	linkLife  = 24 * time.Hour

	minPasswordCharacters, maxPasswordBytes = 10, 72
	maxNameCharacters                       = 32
	hashCost                                = 11
)

// One address soon runs out of guesses. Many together run out too, but much later, so that a stranger cannot easily lock an operator out.
var (
	addressGuesses = limit.Rule{Count: 10, Period: 10 * time.Minute}
	nameGuesses    = limit.Rule{Count: 100, Period: 100 * time.Minute}
)

var (
	errSignedOut = problem.New(problem.Unauthorized, "sign in to the console first")
	errWrong     = problem.New(problem.Unauthorized, "the name or the password is wrong")
	errLink      = problem.New(problem.Unauthorized, "this set-up link was used or has expired; `hongbao operator link` makes another")
	errGuesses   = problem.New(problem.RateLimited, "too many wrong passwords; wait a minute")
)

// Desk checks links, passwords and logins.
type Desk struct {
	store   *admin.Store
	limiter *limit.Limiter
	// hashing admits one password at a time. That makes the count of guesses exact, and leaves the processors to grabs.
	hashing chan struct{}
}

// NewDesk makes a desk.
func NewDesk(store *admin.Store, limiter *limit.Limiter) *Desk {
	return &Desk{store: store, limiter: limiter, hashing: make(chan struct{}, 1)}
}

// NewLink returns the path of a link that sets one operator's password, once.
func NewLink(ctx context.Context, store *admin.Store) (string, error) {
	token := rand.Text()
	return "/console#setup=" + token, store.AddLogin(ctx, digest(token), "", linkLife)
}

// Name is the form in which an operator's name is kept.
func Name(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// SetUp spends a link on a new operator, or on a new password for one, and signs them in.
func (d *Desk) SetUp(ctx context.Context, link, name, password string) (login string, err error) {
	switch err := packet.CheckLabel("name", name, maxNameCharacters); {
	case err != nil:
		return "", err
	case name == "":
		return "", problem.Invalid("name", "is required")
	case utf8.RuneCountInString(password) < minPasswordCharacters || len(password) > maxPasswordBytes:
		return "", problem.Invalid("password", "must have at least %d characters, and at most %d bytes", minPasswordCharacters, maxPasswordBytes)
	}
	if !d.startHashing(ctx) {
		return "", ctx.Err()
	}
	defer d.stopHashing()
	if operator, valid, err := d.store.Login(ctx, digest(link)); err != nil || !valid || operator != "" {
		return "", cmp.Or(err, errLink) // before the costly hash
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), hashCost)
	if err != nil {
		return "", err
	}
	if done, err := d.store.SetOperator(ctx, digest(link), name, hash); !done {
		return "", cmp.Or(err, errLink)
	}
	return d.admit(ctx, name)
}

// decoy makes an unknown name take as long as a wrong password.
var decoy = sync.OnceValue(func() []byte {
	hash, _ := bcrypt.GenerateFromPassword([]byte(rand.Text()), hashCost) // short enough
	return hash
})

// SignIn checks a password that came from an address.
func (d *Desk) SignIn(ctx context.Context, from limit.Key, name, password string) (login string, err error) {
	if packet.CheckLabel("name", name, maxNameCharacters) != nil {
		return "", errWrong
	}
	if !d.startHashing(ctx) {
		return "", errGuesses
	}
	defer d.stopHashing()
	allow := func(wrong bool) bool {
		return d.limiter.AllowGuess(addressGuesses, limit.Key{Kind: 'c', Name: from.Name}, wrong) &&
			d.limiter.AllowGuess(nameGuesses, limit.Key{Kind: 'o', Name: name}, wrong)
	}
	if !allow(false) {
		return "", errGuesses
	}
	hash, err := d.store.PasswordHash(ctx, name)
	if err != nil {
		return "", err
	}
	if len(hash) == 0 {
		hash = decoy()
	}
	if bcrypt.CompareHashAndPassword(hash, []byte(password)) != nil {
		allow(true)
		return "", errWrong
	}
	return d.admit(ctx, name)
}

func (d *Desk) startHashing(ctx context.Context) bool {
	select {
	case d.hashing <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (d *Desk) stopHashing() { <-d.hashing }

func (d *Desk) admit(ctx context.Context, name string) (login string, err error) {
	login = rand.Text()
	return login, d.store.AddLogin(ctx, digest(login), name, LoginLife)
}

// Operator finds whose login this is.
func (d *Desk) Operator(ctx context.Context, login string) (string, error) {
	if login == "" {
		return "", errSignedOut
	}
	name, valid, err := d.store.Login(ctx, digest(login))
	if !valid || name == "" {
		return "", cmp.Or(err, errSignedOut)
	}
	return name, nil
}

// SignOut ends a login.
func (d *Desk) SignOut(ctx context.Context, login string) error {
	return d.store.RemoveLogin(ctx, digest(login))
}

func digest(token string) admin.Digest { return sha256.Sum256([]byte(token)) }
