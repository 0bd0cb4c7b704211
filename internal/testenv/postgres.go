package testenv

import (
	"os"
	"syscall"
)

// StartPostgres starts a PostgreSQL.
func StartPostgres() (*SQL, error) {
	program, err := findProgram("HONGBAO_TEST_POSTGRES", "postgres", "/usr/lib/postgresql/*/bin/postgres")
	if err != nil {
		return nil, err
	}
	return startSQL("postgres", program, preparePostgres)
}

// configurePostgres sets how the server runs, wherever its data comes from.
func configurePostgres(s *SQL) (err error) {
	// PostgreSQL refuses to run as root.
	if s.user, err = withoutRoot(s.dir); err != nil {
		return err
	}
	s.readyLine = "ready to accept connections"
	s.busyLine = "is still in use" // the workers of a killed server take a moment to notice
	s.stopSignal = syscall.SIGQUIT // kill -9 would leak a shared memory segment
	s.args = []string{
		"-D", s.path("data"), "-h", "127.0.0.1", "-p", s.port, "-k", "",
		"--shared_buffers=512MB", "--max_connections=500", "--dynamic_shared_memory_type=mmap",
	}
	return nil
}

func preparePostgres(s *SQL) error {
	if err := configurePostgres(s); err != nil {
		return err
	}
	// The file is readable by the server's user, which may not be ours. Its folder keeps others out.
	if err := os.WriteFile(s.path("password"), []byte(sqlPassword), 0o600); err != nil {
		return err
	}
	if err := os.Chmod(s.path("password"), 0o644); err != nil {
		return err
	}
	return s.run(findCompanion(s.program, "initdb"), "-D", s.path("data"), "--no-sync", "--locale=C", "--encoding=UTF8",
		"--username="+sqlUser, "--pwfile="+s.path("password"), "--auth=scram-sha-256")
}
