// Package app is configuration and wiring: the only place that picks an implementation.
package app

import "github.com/alecthomas/kong"

// Storage says where the data is. The tags define the command line.
type Storage struct {
	DataDir     string `default:"./hongbao-data" help:"Folder for the embedded databases and generated secrets."`
	DatabaseURL string `secret:"" placeholder:"URL" help:"mysql://user:password@host:port/db or postgres://…; SQLite in the data folder by default."`
	RedisURL    string `secret:"" placeholder:"URL" help:"redis:// or rediss://; pools are in memory by default."`
}

// Config is all that a server is started with.
type Config struct {
	Storage
	Listen      string   `default:"127.0.0.1:8888" help:"Address to serve on."`
	APIKey      []string `secret:"" placeholder:"KEY" help:"Server keys; any of them is accepted. Generated, unless there is a --database-url."`
	TokenSecret []string `secret:"" placeholder:"SECRET" help:"HS256 secrets of user tokens; the first signs. Generated, unless there is a --database-url."`
	Currencies  []string `default:"CNY:2" help:"Currency codes with their decimal places, such as CNY:2,PTS:0."`
	MaxBacklog  int      `default:"5000000" help:"Unsettled wins of one packet from which its grabs get 503."`
	PprofListen string   `placeholder:"ADDRESS" help:"Serve Go's profiler on this address. Keep it private."`
}

// DefaultConfig is the configuration without any flag or variable.
func DefaultConfig() (config Config) {
	_ = kong.ApplyDefaults(&config) // the defaults above are valid
	return config
}
