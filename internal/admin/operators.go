package admin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"time"

	"hongbao/internal/sqldb"
)

// Digest is the hash of a token, which itself is never stored.
type Digest [sha256.Size]byte

// Operators lists who can sign in to the console.
func (s *Store) Operators(ctx context.Context) ([]string, error) {
	return sqldb.Column[string](s.db.Read(ctx), "SELECT name FROM hb_operators ORDER BY name")
}

// PasswordHash is empty for a name that is not an operator's.
func (s *Store) PasswordHash(ctx context.Context, name string) (hash []byte, err error) {
	err = s.db.Read(ctx).Scan("SELECT password_hash FROM hb_operators WHERE name = ?", []any{name}, &hash)
	return hash, err
}

// AddLogin stores a signed-in browser or, without an operator, a set-up link.
func (s *Store) AddLogin(ctx context.Context, token Digest, operator string, life time.Duration) error {
	return s.db.Write(ctx, func(tx sqldb.Session) error {
		return cmp.Or(tx.Exec("DELETE FROM hb_logins WHERE expires_at < ?", s.now().UnixMicro()),
			tx.Exec("INSERT INTO hb_logins (token_digest, operator, expires_at) VALUES (?, ?, ?)",
				token[:], operator, s.now().Add(life).UnixMicro()))
	})
}

// Login finds whose token this is. For a set-up link the operator is empty.
func (s *Store) Login(ctx context.Context, token Digest) (operator string, valid bool, err error) {
	return s.readLogin(s.db.Read(ctx), token, "")
}

func (s *Store) readLogin(tx sqldb.Session, token Digest, lock string) (operator string, valid bool, err error) {
	var expiresAt int64
	err = tx.Scan("SELECT operator, expires_at FROM hb_logins WHERE token_digest = ?"+lock,
		[]any{token[:]}, &operator, &expiresAt)
	return operator, err == nil && expiresAt > s.now().UnixMicro(), err
}

// RemoveLogin signs a browser out.
func (s *Store) RemoveLogin(ctx context.Context, token Digest) error {
	return s.db.Write(ctx, func(tx sqldb.Session) error {
		return tx.Exec("DELETE FROM hb_logins WHERE token_digest = ?", token[:])
	})
}

// SetOperator spends a set-up link on an operator's password, and signs out their browsers.
// Every other link ends too, since each node may have printed one into its log.
func (s *Store) SetOperator(ctx context.Context, link Digest, name string, hash []byte) (done bool, err error) {
	err = s.db.Write(ctx, func(tx sqldb.Session) error {
		operator, valid, err := s.readLogin(tx, link, tx.ForUpdate)
		done = valid && operator == ""
		if !done {
			return err
		}
		return cmp.Or(tx.Exec("DELETE FROM hb_logins WHERE operator IN ('', ?)", name),
			tx.Exec("INSERT INTO hb_operators (name, password_hash) VALUES (?, ?)"+
				tx.Overwrite("name", "password_hash"), name, hash))
	})
	return done && err == nil, err
}

// RemoveOperator takes away an operator's access at once.
func (s *Store) RemoveOperator(ctx context.Context, actor, name string) error {
	return s.db.Write(ctx, func(tx sqldb.Session) error {
		return cmp.Or(tx.Exec("DELETE FROM hb_operators WHERE name = ?", name),
			tx.Exec("DELETE FROM hb_logins WHERE operator = ?", name),
			Log(tx, s.now(), Action{Actor: actor, Name: "remove operator", Detail: name}))
	})
}
