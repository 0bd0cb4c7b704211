package limit

import (
	"context"
	_ "embed"
	"strconv"
	"strings"
	"time"

	"github.com/redis/rueidis"

	"hongbao/internal/clock"
)

const shareInterval = 50 * time.Millisecond

//go:embed share.lua
var shareSource string

// report is what this node has to tell the others about one key.
type report struct{ spent, ceiling, ban time.Duration }

func (l *Limiter) report(key Key, news report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if old, known := l.reports[key]; known || l.reports != nil && len(l.reports) < maxReports {
		key.Name = strings.Clone(key.Name) // it may point into a request
		l.reports[key] = report{old.spent + news.spent, max(old.ceiling, news.ceiling), max(old.ban, news.ban)}
	}
}

// Share makes the limits hold across the nodes of one Redis, until the context ends. Requests never wait
// for it: busy keys are reported in the background, and each node takes on the debt that all have run up.
// While Redis is down, each node limits by itself.
func (l *Limiter) Share(ctx context.Context, client rueidis.Client, prefix func() string) {
	script := rueidis.NewLuaScript(shareSource)
	for range clock.Ticks(ctx, shareInterval) {
		l.mu.Lock()
		reports := l.reports
		l.reports = map[Key]report{}
		l.mu.Unlock()
		if len(reports) > 0 {
			l.exchange(ctx, client, script, prefix(), reports)
		}
	}
}

// CheckSharing tries what Share needs of Redis, on a key that expires at once. Share itself ignores failures.
func CheckSharing(ctx context.Context, client rueidis.Client, prefix string) error {
	script := rueidis.NewLuaScript(shareSource)
	return script.Exec(ctx, client, []string{prefix + "rate:probe"}, []string{"0", "0", "0"}).Error()
}

func (l *Limiter) exchange(ctx context.Context, client rueidis.Client, script *rueidis.Lua, prefix string, reports map[Key]report) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	microseconds := func(d time.Duration) string { return strconv.FormatInt(d.Microseconds(), 10) }
	var keys []Key
	var calls []rueidis.LuaExec
	for key, r := range reports {
		keys, calls = append(keys, key), append(calls, rueidis.LuaExec{
			Keys: []string{prefix + "rate:" + string(key.Kind) + ":" + key.Name},
			Args: []string{microseconds(r.spent), microseconds(r.ceiling), microseconds(r.ban)},
		})
	}
	for i, result := range script.ExecMulti(ctx, client, calls...) {
		if debt, err := result.AsInt64(); err == nil {
			l.with(keys[i], func(b *bucket, now time.Duration) { b.fullAt = max(b.fullAt, now+time.Duration(debt)*time.Microsecond) })
		}
	}
}
