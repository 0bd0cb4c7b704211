// Package app is configuration and wiring: the only place that picks an implementation.
package app

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	_ "time/tzdata" // the binary must not depend on the machine's zone files

	"github.com/alecthomas/kong"

	"hongbao/internal/events"
	"hongbao/internal/limit"
	"hongbao/internal/money"
	"hongbao/internal/settings"
)

// Storage says where the data is. The tags define the command line.
type Storage struct {
	DataDir     string `default:"./hongbao-data" help:"Folder for the embedded databases and generated secrets."`
	DatabaseURL string `secret:"" placeholder:"URL" help:"mysql://user:password@host:port/db or postgres://…; SQLite in the data folder by default."`
	RedisURL    string `secret:"" placeholder:"URL" help:"redis:// or rediss://; pools are in memory by default. Only serve and recover use it."`
	RedisPrefix string `default:"hongbao:" help:"Starts every key in Redis."`
}

// Config is all that a server is started with.
type Config struct {
	Storage
	Sinks
	Listen           string        `default:"127.0.0.1:8888" help:"Address to serve on."`
	APIKey           []string      `secret:"" placeholder:"KEY" help:"Server keys; any of them is accepted. Generated, unless there is a --database-url."`
	TokenSecret      []string      `secret:"" placeholder:"SECRET" help:"HS256 secrets of user tokens; the first signs. Generated, unless there is a --database-url."`
	Currencies       []string      `default:"CNY:2" help:"Currency codes with their decimal places, such as CNY:2,PTS:0."`
	ConsoleSenders   []string      `default:"campaigns" help:"The only wallets that the console may send from."`
	TimeZone         string        `default:"Asia/Shanghai" help:"Where a day and a year begin."`
	UserRate         int           `default:"20" help:"Requests a second for each user token; 0 is off. The settings can override it."`
	IPRate           int           `name:"ip-rate" default:"500" help:"Requests a second for each address without the API key; 0 is off. The settings can override it."`
	TrustedProxies   []string      `placeholder:"CIDR" help:"Addresses and ranges whose X-Forwarded-For counts."`
	CORSOrigins      []string      `name:"cors-origins" placeholder:"ORIGIN" help:"Pages that may call in, such as https://shop.example."`
	MaxBacklog       int           `default:"5000000" help:"Answered wins, over all packets, that may wait for their wallets. Then grabs get 503."`
	AllowLostCommits bool          `help:"Start on a database that is set to lose commits in a power cut. The promise then does not hold."`
	DrainDelay       time.Duration `default:"0s" help:"How long to go on serving after SIGTERM, with /readyz at 503, so that a load balancer notices."`
	MetricsListen    string        `placeholder:"ADDRESS" help:"Also serve /metrics on this address, without the API key. Keep it private."`
	PprofListen      string        `placeholder:"ADDRESS" help:"Serve Go's profiler on this address. Keep it private."`

	// Playground is for the demo only.
	Playground bool `kong:"-"`
}

// DefaultConfig is the configuration without any flag or variable.
func DefaultConfig() (config Config) {
	_ = kong.ApplyDefaults(&config) // the defaults above are valid
	return config
}

// parsed is the flags that need reading.
type parsed struct {
	currencies money.Currencies
	zone       *time.Location
	proxies    limit.Ranges
	origins    []string
	sinks      map[string]events.Sink
}

func (c Config) parse() (p parsed, err error) {
	if p.currencies, err = money.ParseCurrencies(trimmed(c.Currencies)); err != nil {
		return p, fmt.Errorf("--currencies: %w", err)
	}
	if p.zone, err = loadZone(c.TimeZone); err != nil {
		return p, fmt.Errorf("--time-zone: %w", err)
	}
	if p.proxies, err = limit.ParseRanges(trimmed(c.TrustedProxies)); err != nil {
		return p, fmt.Errorf("--trusted-proxies: %w", err)
	}
	if p.sinks, err = c.openSinks(); err != nil {
		return p, err
	}
	for _, origin := range trimmed(c.CORSOrigins) {
		origin = strings.ToLower(strings.TrimSuffix(origin, "/"))
		u, err := url.Parse(origin)
		if origin != "*" && (err != nil || u.Host == "" || strings.Contains(strings.TrimPrefix(u.Host, "*."), "*") || origin != u.Scheme+"://"+u.Host) {
			return p, fmt.Errorf("--cors-origins: %q is not an origin such as https://shop.example, with a scheme and no path", origin)
		}
		p.origins = append(p.origins, origin)
	}
	switch {
	case min(c.UserRate, c.IPRate) < 0 || max(c.UserRate, c.IPRate) > settings.MaxRate:
		return p, fmt.Errorf("--user-rate and --ip-rate: must be from 0, which is off, to %d", settings.MaxRate)
	case strings.ContainsAny(c.RedisPrefix, "{}"):
		return p, errors.New("--redis-prefix: must have no braces, which would put every packet on one shard of a Cluster")
	case c.MaxBacklog < 1:
		return p, errors.New("--max-backlog: must be at least 1")
	}
	return p, nil
}

func loadZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(strings.TrimSpace(name))
	if err == nil && zone == time.Local {
		err = errors.New("each machine has a Local zone of its own")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; give an IANA name such as Asia/Shanghai or UTC", err)
	}
	return zone, nil
}
