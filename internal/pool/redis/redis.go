// Package redis keeps pools in Redis or Valkey. It asks no durability of them.
package redis

import (
	"context"
	"crypto/sha1" //nolint:gosec // Redis names scripts by their SHA-1
	_ "embed"
	"encoding/hex"
	"errors"

	"github.com/redis/rueidis"

	"hongbao/internal/packet"
)

var (
	//go:embed identity.lua
	identitySource string
	//go:embed take.lua
	takeSource string
	//go:embed load.lua
	loadSource string

	takeScript = newScript(identitySource + takeSource)
	loadScript = newScript(identitySource + loadSource)
)

// Store is a pool.Store that any number of nodes can share.
type Store struct {
	client rueidis.Client
	prefix string
}

// New keeps pools under the given key prefix. The client must come from Connect.
func New(client rueidis.Client, prefix string) *Store {
	return &Store{client: client, prefix: prefix}
}

// Remove implements pool.Store. UNLINK frees in the background, where DEL would block Redis.
func (s *Store) Remove(ctx context.Context, ids []packet.ID) error {
	commands := make(rueidis.Commands, len(ids))
	for i, id := range ids {
		commands[i] = s.client.B().Unlink().Key(s.key(id)).Build()
	}
	for _, result := range s.client.DoMulti(ctx, commands...) {
		if err := result.Error(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) key(id packet.ID) string { return s.prefix + "pool:" + string(id) }

type script struct{ source, sha string }

func newScript(source string) script {
	sum := sha1.Sum([]byte(source)) //nolint:gosec // see the import
	return script{source, hex.EncodeToString(sum[:])}
}

type call struct {
	key  string
	args []string
}

// run pipelines calls of a script. A call is sent again only after NOSCRIPT, which proves that it did not run.
func (s *Store) run(ctx context.Context, sc script, calls []call) []rueidis.RedisResult {
	commands := make(rueidis.Commands, len(calls))
	for i, c := range calls {
		commands[i] = s.client.B().Evalsha().Sha1(sc.sha).Numkeys(1).Key(c.key).Arg(c.args...).Build()
	}
	results := s.client.DoMulti(ctx, commands...)
	for i, c := range calls {
		if refusal, ok := errors.AsType[*rueidis.RedisError](results[i].Error()); ok && refusal.IsNoScript() {
			results[i] = s.client.Do(ctx, s.client.B().Eval().Script(sc.source).Numkeys(1).Key(c.key).Arg(c.args...).Build())
		}
	}
	return results
}
