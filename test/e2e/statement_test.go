package e2e

import (
	"encoding/csv"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"hongbao/client"
	"hongbao/test/harness"
)

// onAnotherDate is a zone whose date is not UTC's, and stays the same for an hour.
func onAnotherDate() (zone, date string) {
	now := time.Now().UTC()
	if now.Hour() < 11 {
		return "Etc/GMT+12", now.Add(-12 * time.Hour).Format(time.DateOnly)
	}
	return "Etc/GMT-14", now.Add(14 * time.Hour).Format(time.DateOnly)
}

func (s *server) statement(request client.StatementRequest) (totals string, final bool) {
	s.t.Helper()
	var t client.Statement
	s.readList(func() (settling bool, err error) {
		t, err = s.api.Statement(s.t.Context(), request)
		return t.Settling, err
	})
	return fmt.Sprintf("funded %s, claimed %s, refunded %s, outstanding %s", t.Funded, t.Claimed, t.Refunded, t.Outstanding), t.Final
}

func TestStatementsOfAServerInUTCEqualTheAudit(t *testing.T) {
	harness.Each(t, harness.Stacks, func(t *testing.T, storage *harness.Storage) {
		zone, today := onAnotherDate()
		command := storage.ServeCommand(t, "--time-zone", zone, "--currencies", "CNY:2,PTS:0")
		command.Env = append(command.Env, "TZ=UTC")
		s := newServer(t, storage, command.Listen(t))
		closed := s.send(client.SendRequest{SenderID: "ann", Amount: 900, Count: 3, Split: "equal", Campaign: "春节"}).ID
		s.grab(closed, "bo")
		s.cancel(closed)
		s.grabBatch(s.send(client.SendRequest{SenderID: "ann", Amount: 8888, Count: 8}).ID, users(5))
		for range 3 {
			s.sendExternal(client.SendRequest{SenderID: "ann", Amount: maxAmount, Count: 1, Currency: "PTS", Campaign: "春节"})
		}

		for currency, funding := range map[string]string{"CNY": "wallet", "PTS": "external"} {
			totals, final := s.statement(client.StatementRequest{Date: today, Currency: currency})
			if audit := storage.Command("audit").Run(t).Stdout(); final || !strings.Contains(audit, currency+", "+funding+" funding: "+totals+"\n") {
				t.Errorf("the statement has %s and final %t, and the audit:\n%s", totals, final, audit)
			}
		}
		for request, want := range map[client.StatementRequest]string{
			{Campaign: "春节"}:                     "funded 900, claimed 300, refunded 600, outstanding 0 false",
			{Campaign: "春节", Date: "2020-02-29"}: "funded 0, claimed 0, refunded 0, outstanding 0 true",
			{Campaign: "春节", Date: today}:        "funded 900, claimed 300, refunded 600, outstanding 0 false",
			{Date: "2020-02-29"}:                 "funded 0, claimed 0, refunded 0, outstanding 0 true",
		} {
			if got := fmt.Sprintln(s.statement(request)); got != want+"\n" {
				t.Errorf("%+v: got %s, want %s", request, got, want)
			}
		}
	})
}

func TestCSVKeepsChineseAndLongIDsAndHasNoFormula(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		const campaign, message = "=春节", "@恭喜, \"发财\"🧧"
		cells := map[string]string{"小明": "小明", "bo,\"=1\"": "bo,\"=1\"", "a=1": "a=1"}
		for _, user := range []string{"9223372036854775807", "007", "=1+1", "+1", "-1", "@SUM(A1)", " =1", "＝1", "\"=1", "'a", "1e5", "TRUE", "Mar-1"} {
			cells[user] = "'" + user
		}
		id := s.send(client.SendRequest{SenderID: "-ann", Amount: int64(5*len(cells) + 5), Count: len(cells) + 1, Split: "equal", Campaign: campaign, Message: message}).ID
		want := [][]string{{"send", id, "", "'-ann", "85", "0.85", "CNY", "wallet", "'" + campaign, "'" + message}}
		for user, cell := range cells {
			want = append(want, []string{"claim", id, s.grab(id, user).ClaimID, cell, "5", "0.05", "CNY", "wallet", "'" + campaign, ""})
		}
		s.cancel(id)
		want = append(want, []string{"refund", id, "", "'-ann", "5", "0.05", "CNY", "wallet", "'" + campaign, ""})

		answer := s.raw("GET /v1/statements?format=csv&campaign="+url.QueryEscape(campaign), "")
		text, hasBOM := strings.CutPrefix(answer.body, "\uFEFF")
		_, disposition, err := mime.ParseMediaType(answer.header.Get("Content-Disposition"))
		if err != nil || !hasBOM || !strings.HasSuffix(text, "\r\n") ||
			answer.header.Get("Content-Type") != "text/csv; charset=utf-8" || disposition["filename"] != "statement-=春节-CNY.csv" {
			t.Errorf("got %v %.50q", answer.header, answer.body)
		}
		lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil || len(lines) != 1+len(want) {
			t.Fatalf("got %s (%v)", text, err)
		}
		for i, line := range lines[1:] {
			if got, want := fmt.Sprintf("%q", line[1:]), fmt.Sprintf("%q", want[i]); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	})
}

func TestBadStatementOrSummaryQueryNamesItsField(t *testing.T) {
	onOneStack(t, func(_ *testing.T, s *server) {
		for path, field := range map[string]string{
			"statements": "date", "statements?format=csv": "date", "statements?date=2027-02-30": "date", "statements?date=06/02/2027": "date",
			"statements?date=2027-02-06&format=xls": "format", "statements?date=2027-02-06&currency=USD": "currency",
			"users/bo/summary?year=27": "year", "users/bo/summary?year=next": "year", "users/bo/claims?currency=USD": "currency",
		} {
			s.wantProblem(s.raw("GET /v1/"+path, ""), http.StatusUnprocessableEntity, client.CodeInvalidRequest, field)
		}
	})
}

func TestStatementOfAMistypedCampaignIsNotFound(t *testing.T) {
	onOneStack(t, func(_ *testing.T, s *server) {
		s.send(client.SendRequest{SenderID: "ann", Amount: 100, Count: 2, Campaign: "spring"})
		for _, query := range []string{"campaign=Spring", "campaign=sprng&date=2020-02-29", "campaign=sprng&format=csv"} {
			s.wantProblem(s.raw("GET /v1/statements?"+query, ""), http.StatusNotFound, client.CodeNotFound, "campaign")
		}
	})
}

func TestStatementNamesTheCurrenciesThatItLeavesOut(t *testing.T) {
	onEachStack(t, func(t *testing.T, s *server) {
		for campaign, currencies := range map[string][]string{"both": {"CNY", "PTS"}, "cash": {"CNY"}, "points": {"PTS"}} {
			for _, currency := range currencies {
				s.sendExternal(client.SendRequest{SenderID: "ann", Amount: 9, Count: 1, Campaign: campaign, Currency: currency})
			}
		}
		for query, want := range map[string]string{
			"campaign=both": "PTS", "campaign=both&currency=PTS": "CNY", "campaign=points": "PTS",
			"campaign=cash": "", "campaign=both&date=2020-02-29": "",
		} {
			var totals client.Statement
			s.decode(s.raw("GET /v1/statements?"+query, ""), &totals)
			header := s.raw("GET /v1/statements?format=csv&"+query, "").header.Get("Hongbao-Other-Currencies")
			if strings.Join(totals.OtherCurrencies, ",") != want || header != want {
				t.Errorf("%s: got %q and the header %q, want %q", query, totals.OtherCurrencies, header, want)
			}
		}
	})
}

func TestNoStatementIsFinalDuringAHold(t *testing.T) {
	onOneStack(t, func(t *testing.T, s *server) {
		for _, held := range []bool{true, false} {
			s.set(client.Settings{Held: &held})
			if _, final := s.statement(client.StatementRequest{Date: "2020-02-29"}); final == held {
				t.Errorf("held is %t, and final is %t", held, final)
			}
		}
	})
}
