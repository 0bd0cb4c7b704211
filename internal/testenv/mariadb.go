package testenv

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
)

// StartMariaDB starts a MariaDB, or a MySQL if that is the program found.
func StartMariaDB() (*SQL, error) { return StartMariaDBWith() }

// StartMariaDBWith is StartMariaDB with further options for the server. A MySQL is not expected to know them.
func StartMariaDBWith(options ...string) (*SQL, error) {
	program, err := findProgram("HONGBAO_TEST_MARIADB", "mariadbd", "/usr/sbin/mariadbd", "mysqld", "/usr/sbin/mysqld")
	if err != nil {
		return nil, err
	}
	return startSQL("mysql", program, func(s *SQL) error { return prepareMariaDB(s, options) })
}

func prepareMariaDB(s *SQL, options []string) error {
	// Servers that share a folder for temporary tables delete each other's when they start.
	common := []string{"--no-defaults", "--datadir=" + s.path("data"), "--tmpdir=" + s.dir}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	s.readyLine = "ready for connections"
	s.args = slices.Concat(common, []string{
		"--bind-address=127.0.0.1", "--port=" + s.port, "--socket=" + s.path("socket"),
		"--skip-name-resolve", "--loose-mysqlx=OFF", "--init-file=" + s.path("init.sql"),
		"--innodb-buffer-pool-size=2G", "--loose-innodb-log-file-size=1G",
		"--innodb-flush-log-at-trx-commit=1", "--max-connections=1000",
	}, options)

	// Each server makes the user for itself, so that is kept from its replicas.
	createUser := "SET sql_log_bin = 0;\n"
	createUser += fmt.Sprintf("CREATE USER IF NOT EXISTS %[1]s IDENTIFIED BY '%[2]s';\nGRANT ALL ON *.* TO %[1]s;\n",
		"'"+sqlUser+"'@'127.0.0.1'", sqlPassword)
	if err := os.WriteFile(s.path("init.sql"), []byte(createUser), 0o600); err != nil {
		return err
	}

	version, err := exec.Command(s.program, "--version").Output()
	if err != nil {
		return fmt.Errorf("%s --version: %w", s.program, err)
	}
	if bytes.Contains(version, []byte("MariaDB")) {
		return s.run(findCompanion(s.program, "mariadb-install-db"), append(common, "--skip-test-db", "--skip-name-resolve")...)
	}
	if len(options) > 0 {
		return fmt.Errorf("MariaDB %w: %s is a MySQL", ErrNotInstalled, s.program)
	}
	return s.run(s.program, append(common, "--initialize-insecure")...)
}
