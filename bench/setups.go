package main

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"

	"hongbao/internal/testenv"
)

// A setup is Hongbao's choice of stores, named after its database.
type setup string

const (
	sqlite   setup = "sqlite"
	mariadb  setup = "mariadb"
	postgres setup = "postgres"
)

var setupTitles = map[setup]string{
	sqlite: "memory + SQLite", mariadb: "Redis + MariaDB", postgres: "Redis + PostgreSQL",
}

var startDatabase = map[setup]func() (*testenv.SQL, error){
	mariadb: testenv.StartMariaDB, postgres: testenv.StartPostgres,
}

// A baseline is one of the programs in this folder.
type baseline string

const (
	recipe     baseline = "recipe"
	fastRecipe baseline = "fast recipe"
	listener   baseline = "recipe + listener"
	ceiling    baseline = "ceiling"
)

func (l *lab) startBaseline(ctx context.Context, b baseline) (_ *server, err error) {
	s := &server{name: string(b)}
	defer s.stopOn(&err)
	if b == ceiling {
		return s, s.launch(ctx, l.dir, "ceiling", nil)
	}
	if err := s.addRedis(); err != nil {
		return nil, err
	}
	args := []string{"--redis-url", s.redisURL}
	if b == fastRecipe {
		args = append(args, "--fast")
	}
	if b == listener {
		if err := s.addDatabase(mariadb); err != nil {
			return nil, err
		}
		args = append(args, "--database-url", s.databaseURL)
	}
	return s, s.launch(ctx, l.dir, "recipe", args)
}

// startHongbao starts the stores anew too: a database that was still flushing
// an earlier run would take CPU from whatever is measured next.
func (l *lab) startHongbao(ctx context.Context, stores setup, extraArgs ...string) (_ *server, err error) {
	s := &server{name: string(stores), apiKey: rand.Text() + rand.Text(), tokenSecret: rand.Text() + rand.Text()}
	defer s.stopOn(&err)
	dataDir, err := os.MkdirTemp(l.dir, "data-")
	if err != nil {
		return nil, err
	}
	s.dataDir = dataDir
	s.onStop(func() { _ = os.RemoveAll(dataDir) })
	args := []string{
		"serve", "--listen", "127.0.0.1:0", "--data-dir", dataDir,
		"--api-key", s.apiKey, "--token-secret", s.tokenSecret, "--trusted-proxies", "127.0.0.1",
	}
	if stores != sqlite {
		if err := s.addRedis(); err != nil {
			return nil, err
		}
		if err := s.addDatabase(stores); err != nil {
			return nil, err
		}
		args = append(args, "--redis-url", s.redisURL, "--database-url", s.databaseURL)
	}
	if l.Profile != "" {
		port, err := testenv.FreePort()
		if err != nil {
			return nil, err
		}
		s.pprofAddress = "127.0.0.1:" + port
		args = append(args, "--pprof-listen", s.pprofAddress)
	}
	s.args = slices.Concat(args, extraArgs)
	return s, s.launch(ctx, l.dir, "hongbao", s.args)
}

// startSecondNode joins first's stores. It is not profiled.
func (l *lab) startSecondNode(ctx context.Context, first *server) (_ *server, err error) {
	s := &server{name: first.name, apiKey: first.apiKey}
	defer s.stopOn(&err)
	s.args = slices.Concat(first.args, []string{"--data-dir", filepath.Join(first.dataDir, "second"), "--pprof-listen="})
	return s, s.launch(ctx, l.dir, "hongbao", s.args)
}

func (s *server) addRedis() error {
	redis, err := testenv.StartRedis()
	if err != nil {
		return err
	}
	s.onStop(redis.Stop)
	s.redis, s.redisURL = redis, redis.URL()
	return nil
}

func (s *server) addDatabase(stores setup) error {
	database, err := startDatabase[stores]()
	if err != nil {
		return err
	}
	s.onStop(database.Stop)
	s.databaseURL, err = database.NewDatabase()
	return err
}
