// Command hongbao is a red packet service.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
)

// version is set by the linker in a release.
var version string

type commands struct {
	Serve    serveCommand    `cmd:"" help:"Run the server."`
	Demo     demoCommand     `cmd:"" help:"Run a server on throwaway data, with a packet to grab."`
	Audit    auditCommand    `cmd:"" help:"Recompute the books. Exits 0 if they balance, 1 if not, and 2 if it could not look."`
	Bench    benchCommand    `cmd:"" help:"Load a running server with real packets, and check its answers against its ledger."`
	Backup   backupCommand   `cmd:"" help:"Copy the embedded databases into one file, also while the server runs."`
	Restore  restoreCommand  `cmd:"" help:"Fill an empty data folder from a backup, on hold."`
	Hold     holdCommand     `cmd:"" help:"Stop all payments, and put live packets in doubt. Run it after restoring MySQL or PostgreSQL, before any node starts."`
	Recover  recoverCommand  `cmd:"" help:"Enter what the books lost when the database went back in time. Exits 1 if something could not be reconciled."`
	Resume   resumeCommand   `cmd:"" help:"End a hold."`
	Migrate  migrateCommand  `cmd:"" help:"Create or upgrade the schemas. The server also does this when it starts."`
	Zone     zoneCommand     `cmd:"" help:"Change the zone in which the books keep their days."`
	Frozen   frozenCommand   `cmd:"" help:"List frozen packets, show one's conflict, or settle it."`
	Operator operatorCommand `cmd:"" help:"Manage who can sign in to the console."`
	Version  versionCommand  `cmd:"" help:"Print the version."`
}

// errUnbalanced is the one failure with exit status 1 that has been explained already.
var errUnbalanced = errors.New("the books do not balance")

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parse(ctx, args)
	if err == nil {
		err = command.Run()
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errUnbalanced):
		return 1
	default:
		fmt.Fprintln(os.Stderr, "hongbao:", err)
		return 2
	}
}

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Printf("hongbao %s (%s, %s/%s)\n", currentVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(build.Main.Version, "v") {
		return build.Main.Version
	}
	return "dev"
}
