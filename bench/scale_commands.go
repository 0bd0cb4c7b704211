package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"hongbao/internal/testenv"
)

// execute runs a command on the server's stores, and returns its peak resident set.
func (t *trial) execute(stdout io.Writer, args ...string) (peakBytes float64) {
	cmd := programCommand(t.lab.dir, "hongbao", args)
	cmd.Stdout = stdout
	cmd.Env = append(cmd.Env, "HONGBAO_DATA_DIR="+t.dataDir, "HONGBAO_API_KEY="+t.apiKey)
	if t.databaseURL != "" {
		cmd.Env = append(cmd.Env, "HONGBAO_DATABASE_URL="+t.databaseURL)
	}
	if args[0] == "bench" {
		cmd.Stderr = nil // its progress
	}
	process, err := testenv.Spawn(cmd)
	if t.check(err); err != nil {
		return 0
	}
	// The kernel's own figure for a child starts from its parent's size, so it is watched instead.
	for ticks := time.Tick(2 * time.Millisecond); ; {
		select {
		case <-ticks:
			peak, _ := statusBytes(cmd.Process.Pid, "VmHWM") // it may have ended just now
			peakBytes = max(peakBytes, peak)
		case <-t.ctx.Done():
			process.Kill()
			return peakBytes
		case <-process.Exited():
			t.require(process.ExitCode() == 0, "hongbao %s exited with %d", args[0], process.ExitCode())
			return peakBytes
		}
	}
}

// watchCommand takes the cost of one run of a command, whose name may have two words.
func (t *trial) watchCommand(name string, args ...string) {
	started := time.Now()
	peak := t.execute(nil, append(strings.Fields(name), args...)...)
	t.cost, t.timed[name] = cost{time.Since(started), peak}, true
}

// command is a case of a command that may be repeated.
func command(name string, p promise) scaleCase {
	return scaleCase{name: name, promise: p, run: func(t *trial) {
		t.cost.elapsed = typicalTime(func(int) { t.watchCommand(name) })
	}}
}

func (t *trial) shutDown() {
	t.http.CloseIdleConnections()
	t.process.Signal(syscall.SIGTERM)
	t.require(t.process.ExitCode() == 0, "the server exited with %d", t.process.ExitCode())
}

// startUp starts the server even after a failure, for the sake of the next case.
func (t *trial) startUp(extraArgs ...string) {
	t.check(t.launch(context.WithoutCancel(t.ctx), t.lab.dir, "hongbao", slices.Concat(t.args, extraArgs)))
	t.scrapes = 0
}

// restart empties the server's caches and its heap, in which earlier work would hide what the next needs.
func (t *trial) restart(extraArgs ...string) {
	t.shutDown()
	t.startUp(extraArgs...)
}

// watchStart takes the cost of a server's start, until it listens.
func (t *trial) watchStart(name string, s *server, start func()) {
	started := time.Now()
	start()
	elapsed := time.Since(started)
	peak, err := statusBytes(s.pid, "VmHWM")
	t.check(err)
	t.cost, t.timed[name] = cost{elapsed, peak}, true
}

func commandCases() []scaleCase {
	return []scaleCase{
		command("audit", linear),
		{name: "backup", promise: linear, embeddedOnly: true, run: func(t *trial) { t.watchCommand("backup", t.backupFile()) }},
		{name: "restore", promise: linear, embeddedOnly: true, run: timeRestore},
		{name: "serve", run: func(t *trial) {
			var starts []cost
			for range fewestRepeats {
				t.shutDown()
				t.watchStart("serve", t.server, func() { t.startUp() })
				starts = append(starts, t.cost)
			}
			slices.SortFunc(starts, quickerFirst)
			t.cost = starts[len(starts)/2]
		}},
		{name: "migrate", run: func(t *trial) {
			t.shutDown()
			command("migrate", flat).run(t)
			t.startUp()
		}},
		{name: "hold and resume", run: func(t *trial) {
			t.cost.elapsed = typicalTime(func(int) { t.watchCommand("resume"); t.watchCommand("hold") })
			t.resume()
		}},
		{name: "zone", run: func(t *trial) { t.watchCommand("zone", "Asia/Shanghai") }},
		command("frozen", flat),
		command("operator link", flat),
		command("operator list", flat),
		{name: "operator remove", run: func(t *trial) {
			t.setUpOperator("leaver", t.newLink())
			t.watchCommand("operator remove", "leaver")
		}},
		command("version", flat),
		{name: "demo", run: func(t *trial) {
			demo := &server{log: t.log}
			t.watchStart("demo", demo, func() { t.check(demo.launch(t.ctx, t.lab.dir, "hongbao", []string{"demo", "--listen", "127.0.0.1:0"})) })
			if demo.process != nil {
				demo.process.Signal(syscall.SIGTERM) // lets it delete its data
				<-demo.process.Exited()
			}
		}},
	}
}

// resume releases the packets in doubt and ends a hold, without waiting for the server to notice.
func (t *trial) resume() {
	t.execute(nil, "recover", os.DevNull, "--complete")
	t.execute(nil, "resume")
	t.restart()
}

func (t *trial) backupFile() string { return filepath.Join(t.dataDir, "backup-"+itoa(t.size)+".zip") }

func timeRestore(t *trial) {
	if _, err := os.Stat(t.backupFile()); err != nil {
		t.execute(nil, "backup", t.backupFile())
	}
	folder := filepath.Join(t.dataDir, "restored")
	t.watchCommand("restore", "--data-dir", folder, t.backupFile())
	t.check(cmp.Or(os.RemoveAll(folder), os.Remove(t.backupFile())))
}

func (t *trial) newLink() string {
	var printed strings.Builder
	t.execute(&printed, "operator", "link")
	return setUpLink.FindStringSubmatch(printed.String())[1]
}
