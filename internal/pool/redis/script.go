package redis

import (
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // Redis names scripts by their SHA-1
	_ "embed"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/redis/rueidis"

	"hongbao/internal/pool"
)

var (
	//go:embed common.lua
	commonSource string
	//go:embed take.lua
	takeSource string
	//go:embed load.lua
	loadSource string

	takeScript = newScript(commonSource + takeSource)
	loadScript = newScript(commonSource + loadSource)

	errBadReply = errors.New("a script gave an unexpected reply")
)

type script struct{ source, sha string }

func newScript(source string) script {
	sum := sha1.Sum([]byte(source)) //nolint:gosec // see the import
	return script{source, hex.EncodeToString(sum[:])}
}

// request is one pool's part of a script call.
type request struct {
	key  string
	args []string
}

type reply struct {
	*rueidis.RedisMessage
	err error
}

// run serves all requests in one round trip and one call. In a Cluster, where a call cannot span slots, each
// has its own. A call is sent again only after NOSCRIPT, which proves that it did not run.
func (s *Store) run(ctx context.Context, sc script, requests []request) []reply {
	perCall := max(len(requests), 1)
	if s.client.Mode() == rueidis.ClientModeCluster {
		perCall = 1
	}
	calls := slices.Collect(slices.Chunk(requests, perCall))
	commands := make(rueidis.Commands, len(calls))
	for i, call := range calls {
		keys, args := flatten(call)
		commands[i] = s.client.B().Evalsha().Sha1(sc.sha).Numkeys(int64(len(keys))).Key(keys...).Arg(args...).Build()
	}
	replies := make([]reply, 0, len(requests))
	for i, result := range s.pipeline(ctx, commands) {
		if refusal, ok := errors.AsType[*rueidis.RedisError](result.Error()); ok && refusal.IsNoScript() {
			keys, args := flatten(calls[i])
			result = s.client.Do(ctx, s.client.B().Eval().Script(sc.source).Numkeys(int64(len(keys))).Key(keys...).Arg(args...).Build())
		}
		messages, err := result.ToArray()
		for n := range calls[i] {
			switch {
			case n >= len(messages):
				replies = append(replies, reply{err: cmp.Or(err, errBadReply)})
			case messages[n].IsNil():
				replies = append(replies, reply{err: pool.ErrStale})
			default:
				replies = append(replies, reply{&messages[n], messages[n].Error()})
			}
		}
	}
	for _, r := range replies {
		s.leaveReplica(ctx, r.err)
	}
	return replies
}

func flatten(call []request) (keys, args []string) {
	keys, args = make([]string, len(call)), make([]string, 0, 3*len(call)+len(call[0].args))
	for i, r := range call {
		keys[i], args = r.key, append(args, r.args...)
	}
	return keys, args
}
