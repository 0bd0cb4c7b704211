package e2e

import (
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// grant gives the user "app" only these rights on each server, and returns the URL with that user in it.
func grant(t *testing.T, rights, url string, servers ...*testenv.Redis) string {
	t.Helper()
	command := []any{"ACL", "SETUSER", "app", "reset", "on", ">its-password"}
	for right := range strings.FieldsSeq(rights) {
		command = append(command, right)
	}
	for _, server := range servers {
		_, err := server.Do(command...)
		testenv.Require(t, err)
	}
	return strings.Replace(url, "://", "://app:its-password@", 1)
}

// namedRights is what a node asks for when its ACL user lacks rights.
func namedRights(t *testing.T, storage *harness.Storage, flags ...string) string {
	t.Helper()
	redis := testenv.NewRedis(t)
	refused := storage.ServeCommand(t, append(flags, "--redis-url", grant(t, "+@connection", redis.URL(), redis))...).Run(t)
	match := regexp.MustCompile("an ACL user needs `(.+)`").FindStringSubmatch(refused.Stderr())
	if match == nil {
		t.Fatalf("no rights are named in:\n%s", refused.Output())
	}
	return match[1]
}

func wantNoDenials(t *testing.T, servers ...*testenv.Redis) {
	t.Helper()
	for _, server := range servers {
		reply, err := server.Do("ACL", "LOG")
		if denials, _ := reply.([]any); err != nil || len(denials) > 0 {
			t.Errorf("Redis denied %v (%v)", denials, err)
		}
	}
}

func TestNamedRightsSufficeUnderAKeyPrefix(t *testing.T) {
	t.Parallel()
	storage := harness.RedisPostgres.New(t)
	redis := storage.Redis
	flags := []string{"--redis-prefix", "shop:", "--redis-url", grant(t, namedRights(t, storage, "--redis-prefix", "shop:"), redis.URL(), redis)}
	wantPacketsToWork(t, storage, 2, flags...)

	s := newServer(t, storage, storage.Serve(t, flags...))
	s.set(client.Settings{UserRate: new(2), BanAfter: new(0)})
	testenv.Eventually(t, "a rate is shared", func() bool {
		return s.visit("bo", "").status == http.StatusTooManyRequests && len(keysOf(t, redis, "shop:*:rate:*")) > 0
	})
	if len(keysOf(t, redis, "shop:*:pool:*")) < 2 || len(keysOf(t, redis, "[^s]*")) > 0 {
		t.Errorf("the keys are %v", keysOf(t, redis, "*"))
	}
	wantNoDenials(t, redis)
}

func TestUnfitRedisIsRefusedWithItsCure(t *testing.T) {
	t.Parallel()
	storage := harness.Embedded.New(t)
	for cure, options := range map[string][]string{
		"user and password in --redis-url": {"--requirepass", "another"},
		"a master":                         {"--replicaof", "127.0.0.1", testenv.NewRedis(t).Port()},
		"memory to spare":                  {"--maxmemory", "1"},
		"refuses INFO":                     {"--rename-command", "INFO", ""},
	} {
		wantFailure(t, storage.ServeCommand(t, "--redis-url", testenv.NewRedis(t, options...).URL()).Run(t), cure)
	}
	wantFailure(t, storage.ServeCommand(t, "--redis-prefix", "{shop}").Run(t), "braces")
}

// wantTLS checks that the command serves when it trusts the server's CA, and is refused when it trusts another.
func wantTLS(t *testing.T, certificate harness.Certificate, trusting func(ca string) harness.Command) {
	t.Helper()
	wantFailure(t, trusting(harness.NewCertificate(t).CA).Run(t), "unknown authority")
	s := newServer(t, nil, trusting(certificate.CA).Listen(t))
	s.wantGrab(s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 1}).ID, "bo", client.Won)
	s.wantBalance("bo", 100)
	s.Stop()
}

func throughCertFile(command harness.Command) func(ca string) harness.Command {
	return func(ca string) harness.Command {
		return harness.Command{Args: command.Args, Env: append([]string{"SSL_CERT_FILE=" + ca}, command.Env...)}
	}
}

func TestRedisIsReachedOverTLSWithAPassword(t *testing.T) {
	t.Parallel()
	certificate, port := harness.NewCertificate(t), harness.Port(t)
	testenv.NewRedis(t, "--tls-port", port, "--tls-cert-file", certificate.Cert, "--tls-key-file", certificate.Key,
		"--tls-auth-clients", "no", "--requirepass", "its-password")
	wantTLS(t, certificate, throughCertFile(harness.Embedded.New(t).ServeCommand(t, "--redis-url", "rediss://:its-password@127.0.0.1:"+port)))
}

func wantLostCommitsOnlyIfAllowed(t *testing.T, storage *harness.Storage) {
	t.Helper()
	wantFailure(t, storage.ServeCommand(t).Run(t), "--allow-lost-commits")
	node := storage.Serve(t, "--allow-lost-commits")
	if node.Stop(); !strings.Contains(node.Stderr(), "the promise does not hold") {
		t.Errorf("no warning is in:\n%s", node.Stderr())
	}
}

func TestMariaDBIsReachedOverTLSAndRefusedWhenUnfit(t *testing.T) {
	storage, certificate := harness.Embedded.New(t), harness.NewCertificate(t)
	storage.OwnMariaDB(t, "--ssl-cert="+certificate.Cert, "--ssl-key="+certificate.Key, "--log-bin=binlog", "--sync-binlog=1")
	wantTLS(t, certificate, throughCertFile(storage.ServeCommand(t, "--database-url", storage.DatabaseURL+"?tls=true")))

	for _, unfit := range []struct{ variable, bad, good, cure string }{
		{"read_only", "1", "0", "the primary"},
		{"max_allowed_packet", "1048576", "16777216", "16M or more"},
		{"binlog_format", "STATEMENT", "ROW", "set it to ROW"},
		{"sync_binlog", "0", "1", "set sync_binlog=1"},
		{"innodb_flush_log_at_trx_commit", "2", "2", "set innodb_flush_log_at_trx_commit=1"},
	} {
		storage.TellDatabase(t, "SET GLOBAL "+unfit.variable+" = "+unfit.bad)
		wantFailure(t, storage.ServeCommand(t).Run(t), unfit.cure)
		storage.TellDatabase(t, "SET GLOBAL "+unfit.variable+" = "+unfit.good)
	}
	wantLostCommitsOnlyIfAllowed(t, storage)
}

func TestPostgresIsReachedOverTLSAndRefusedWhenUnfit(t *testing.T) {
	t.Parallel()
	storage, certificate := harness.Embedded.New(t), harness.NewCertificate(t)
	storage.OwnDatabase(t, testenv.StartPostgres)
	db := storage.Ledger(t)
	show := func(name string) (value string) {
		testenv.Require(t, db.QueryRowContext(t.Context(), "SHOW "+name).Scan(&value))
		return value
	}
	set := func(name, value string) {
		storage.TellDatabase(t, "ALTER SYSTEM SET "+name+" = "+value, "SELECT pg_reload_conf()")
		testenv.Eventually(t, name+" is "+value, func() bool { return show(name) == value })
	}
	installForOwner(t, certificate.Cert, filepath.Join(show("data_directory"), "server.crt"))
	installForOwner(t, certificate.Key, filepath.Join(show("data_directory"), "server.key"))
	set("ssl", "on")
	wantTLS(t, certificate, func(ca string) harness.Command {
		return storage.ServeCommand(t, "--database-url", storage.DatabaseURL+"?sslmode=verify-full&sslrootcert="+ca)
	})

	storage.TellDatabase(t, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0",
		"CREATE DATABASE standby", "ALTER DATABASE standby SET default_transaction_read_only = on")
	for database, cure := range map[string]string{"latin": "ENCODING 'UTF8'", "standby": "the primary"} {
		server, _ := path.Split(storage.DatabaseURL)
		wantFailure(t, storage.ServeCommand(t, "--database-url", server+database).Run(t), cure)
	}
	set("fsync", "off")
	wantFailure(t, storage.ServeCommand(t).Run(t), "set fsync=on")
	wantLostCommitsOnlyIfAllowed(t, storage)
}

// installForOwner copies a file, for the owner of the folder that it goes to.
func installForOwner(t *testing.T, from, to string) {
	t.Helper()
	content, err := os.ReadFile(from)
	testenv.Require(t, err)
	testenv.Require(t, os.WriteFile(to, content, 0o600))
	var folder syscall.Stat_t
	testenv.Require(t, syscall.Stat(filepath.Dir(to), &folder))
	testenv.Require(t, os.Chown(to, int(folder.Uid), int(folder.Gid)))
}
