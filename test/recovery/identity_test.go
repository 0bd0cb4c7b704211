package recovery

import (
	"regexp"
	"testing"

	"hongbao/client"
	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func TestCloneThatSharesRedisLeavesProductionsPoolsAlone(t *testing.T) {
	on(t, harness.RedisStacks, func(t *testing.T, production *site) {
		id := production.send(6)
		production.wantGrabs(client.Won, id, "bo")
		production.deliver()
		staging := newSite(t, production.storage.Clone(t))
		// A clone that is behind holds. Its operator wants none of what it lacks.
		wantExit(t, staging.recover(nil, "--complete"), 0)
		staging.resume()

		_, before := get(t, production.node, "/metrics")
		for _, user := range []string{"cy", "di", "ed"} {
			staging.wantGrabs(client.Won, id, "tester-"+user)
			production.wantGrabs(client.Won, id, user)
		}
		_, after := get(t, production.node, "/metrics")
		reloads := regexp.MustCompile(`(?m)^hongbao_pool_reloads_total \d+$`)
		want(t, "production's reloads", reloads.FindAllString(after, 1)[0], reloads.FindString(before))
		production.wantGrabs(client.Won, id, "flo", "gus")
		production.wantGrabs(client.SoldOut, id, "hal")
		staging.wantGrabs(client.Won, id, "cy", "di")
		production.wantTruth()
	})
}

func TestNodeWithOtherDecimalsFewerCurrenciesOrAnotherZoneIsRefused(t *testing.T) {
	harness.Each(t, harness.Stacks, func(t *testing.T, storage *harness.Storage) {
		serve := func(currencies, zone string) harness.Command {
			return storage.ServeCommand(t, "--currencies", currencies, "--time-zone", zone)
		}
		node := serve("CNY:2,PTS:0", "Asia/Shanghai").Listen(t)
		order := client.SendRequest{
			SenderID: "ann", Amount: 88, Count: 1, Currency: "PTS", Funding: client.FundingExternal, IdempotencyKey: "k",
		}
		sent, err := node.Client().Send(t.Context(), order)
		testenv.Require(t, err)
		if storage.DatabaseURL == "" { // elsewhere the others try to join it
			node.Stop()
		}

		wantNoStart(t, serve("CNY:0,PTS:0", "Asia/Shanghai"), "CNY")
		wantNoStart(t, serve("CNY:2", "Asia/Shanghai"), "PTS")
		wantNoStart(t, serve("CNY:2,PTS:0,EUR:3", "Europe/Paris"), "Asia/Shanghai", "hongbao zone")

		// The refused node has not added its EUR.
		node = serve("EUR:2,PTS:0,CNY:2", "Asia/Shanghai").Listen(t)
		again, err := node.Client().Send(t.Context(), order)
		testenv.Require(t, err)
		want(t, "a repeated send", again.ID, sent.ID)
		_, err = node.Client().Deposit(t.Context(), client.Transfer{UserID: "ann", Amount: 1, Currency: "EUR"})
		testenv.Require(t, err)
		node.Stop()
		wantNoStart(t, serve("CNY:2,PTS:0", "Asia/Shanghai"), "EUR")
	})
}

func TestZoneIsChangedOnPurpose(t *testing.T) {
	harness.Each(t, harness.Stacks, func(t *testing.T, storage *harness.Storage) {
		storage.Serve(t, "--time-zone", "Asia/Shanghai").Stop()
		if mistyped := storage.Run(t, "zone", "Europe/Pariss"); mistyped.ExitCode() == 0 {
			t.Fatalf("zone took a name that does not exist:\n%s", mistyped.Output())
		}
		storage.Operate(t, "zone", "Europe/Paris")

		wantNoStart(t, storage.ServeCommand(t, "--time-zone", "Asia/Shanghai"), "Europe/Paris")
		api := storage.Serve(t, "--time-zone", "Europe/Paris").Client()
		statement, err := api.Statement(t.Context(), client.StatementRequest{Date: "2027-01-01"})
		testenv.Require(t, err)
		want(t, "the statement's zone", statement.TimeZone, "Europe/Paris")
	})
}
