package e2e

import (
	"path"
	"strings"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

// wantRefusedStart fails at once, rather than waiting, if the command serves.
func wantRefusedStart(t *testing.T, command harness.Command, mention string) *harness.Process {
	t.Helper()
	process := command.Start(t)
	testenv.Eventually(t, "the start is decided", func() bool { return !process.Running() || process.Stdout() != "" })
	process.Kill()
	wantFailure(t, process, mention)
	return process
}

func TestEmptyStoreURLIsRefused(t *testing.T) {
	t.Parallel()
	storage := harness.Embedded.New(t)
	for _, setting := range []string{"DATABASE_URL=", "DATABASE_URL= ", "DATABASE_URL_FILE=", "REDIS_URL="} {
		command := storage.ServeCommand(t)
		command.Env = append(command.Env, "HONGBAO_"+setting)
		variable, _, _ := strings.Cut(setting, "=")
		wantRefusedStart(t, command, variable+" is empty")
	}
	for _, flag := range []string{"--database-url", "--redis-url"} {
		wantRefusedStart(t, storage.ServeCommand(t, flag, ""), flag+" is empty")
	}
	migrate := storage.Command("migrate")
	migrate.Env = []string{"HONGBAO_DATABASE_URL="}
	wantFailure(t, migrate.Run(t), "HONGBAO_DATABASE_URL is empty")
}

func TestLogNamesTheStores(t *testing.T) {
	harness.Each(t, harness.Stacks, func(t *testing.T, storage *harness.Storage) {
		database, pools := "SQLite in "+storage.DataDir, "memory"
		if scheme, rest, found := strings.Cut(storage.DatabaseURL, "://"); found {
			_, place, _ := strings.Cut(rest, "@")
			database, pools = scheme+"://"+place, storage.Redis.URL()
		}
		log := storage.Serve(t).Stderr()
		if want := `"database":"` + database + `","pools":"` + pools + `"`; !strings.Contains(log, want) {
			t.Errorf("%s is not in:\n%s", want, log)
		}
	})
}

func TestUnescapedPasswordIsRefusedAndNotShown(t *testing.T) {
	t.Parallel()
	storage := harness.Embedded.New(t)
	deadEnd := testenv.NewProxy(t, testenv.RedisURL(t))
	deadEnd.CutOff()
	host := strings.TrimPrefix(deadEnd.URL(), "redis://") // also a part of each password, which is misread as the host
	for _, rest := range []string{"/secret", "?secret", "#secret", "/db?a=secret", "?a=secret"} {
		for scheme, flag := range map[string]string{
			"mysql": "--database-url", "postgres": "--database-url", "redis": "--redis-url",
		} {
			address := scheme + "://app:secret@" + host + rest + "@" + host + "/0"
			output := wantRefusedStart(t, storage.ServeCommand(t, flag, address), "percent-encoded").Output()
			if strings.Contains(output, "secret") || strings.Contains(output, host) {
				t.Errorf("%s shows its password: %s", address, output)
			}
		}
	}
}

func TestPasswordWithAnAtSignIsUnderstood(t *testing.T) {
	t.Parallel()
	storage := harness.RedisPostgres.New(t)
	name := path.Base(storage.DatabaseURL)
	storage.TellDatabase(t, "CREATE USER "+name+" PASSWORD 'p@ssword'", "ALTER DATABASE "+name+" OWNER TO "+name)
	_, place, _ := strings.Cut(storage.DatabaseURL, "@")
	storage.DatabaseURL = "postgres://" + name + ":p@ssword@" + place
	if log := storage.Serve(t).Stderr(); strings.Contains(log, "ssword") {
		t.Errorf("the log shows the password:\n%s", log)
	}
}

func TestMySQLOptionsAreUnderstoodOrNamed(t *testing.T) {
	t.Parallel()
	storage := harness.RedisMariaDB.New(t)
	with := func(options string) harness.Command {
		return storage.ServeCommand(t, "--database-url", storage.DatabaseURL+"?"+options)
	}
	with("ssl-mode=PREFERRED&serverTimezone=Asia/Shanghai&loc=Asia/Shanghai&charset=utf8mb4,utf8").Listen(t).Stop()
	for options, mention := range map[string]string{
		"ssl-mode=REQUIRED":          "does not support TLS",
		"sslMode=verify_identity":    "does not support TLS",
		"ssl-mode=SOMETIMES":         "ssl-mode must be",
		"ssl-mode=DISABLED&tls=true": "keep one",
		"useSSL=true":                `unknown option "useSSL"`,
		"strict=true":                `unknown option "strict"`,
	} {
		wantRefusedStart(t, with(options), mention)
	}
}

func TestRedisThatCannotShareLimitsIsRefused(t *testing.T) {
	t.Parallel()
	storage, redis := harness.Embedded.New(t), testenv.NewRedis(t)
	rights := namedRights(t, storage)
	for _, command := range []string{"time", "get", "set"} {
		address := grant(t, rights+" -"+command, redis.URL(), redis)
		wantRefusedStart(t, storage.ServeCommand(t, "--redis-url", address), rights)
	}
}

func TestSentinelIsReachedOverTLS(t *testing.T) {
	t.Parallel()
	serve := func(masterName string) harness.Command {
		address, ca := testenv.NewSentinelOverTLS(t, masterName)
		return throughCertFile(harness.Embedded.New(t).ServeCommand(t, "--redis-url", address))(ca)
	}
	for _, masterName := range []string{"localhost", "127.0.0.1"} { // the name in the URL, or its own
		s := newServer(t, nil, serve(masterName).Listen(t))
		s.wantGrab(s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 1}).ID, "bo", client.Won)
	}
	wantRefusedStart(t, serve("another.test"), "certificate")
}
