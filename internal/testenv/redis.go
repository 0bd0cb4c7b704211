package testenv

import "slices"

// Redis is a stock Redis that writes nothing to disk by itself. After a SAVE, Restart loads that snapshot.
type Redis struct{ *server }

// StartRedis starts a Redis. extraArgs are further options of redis-server.
func StartRedis(extraArgs ...string) (*Redis, error) {
	program, err := findProgram("HONGBAO_TEST_REDIS", "redis-server", "valkey-server")
	if err != nil {
		return nil, err
	}
	s, err := newServer(program)
	if err != nil {
		return nil, err
	}
	s.readyLine = "Ready to accept connections"
	s.args = slices.Concat(
		[]string{"--bind", "127.0.0.1", "--port", s.port, "--dir", s.dir, "--save", "", "--appendonly", "no"},
		extraArgs,
		[]string{"--loglevel", "notice"}, // the level of readyLine
	)
	if err := s.Restart(); err != nil {
		s.Stop()
		return nil, err
	}
	return &Redis{s}, nil
}

// URL is the server's redis:// address.
func (r *Redis) URL() string { return "redis://" + r.Addr() }
