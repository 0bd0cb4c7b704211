package current

import (
	"context"
	"slices"

	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
	"hongbao/internal/wallets"
)

// account is all that one user has, in every currency.
type account struct {
	user string
	// What the node had in memory, before the rows were read.
	unsettled []wallets.Claim
	credits   []wallets.Credit

	rows []wallets.Row
	// unwritten is the claims that no row and no history has, once each.
	unwritten []wallets.Claim
}

type claimID struct {
	no   packet.No
	slot int
}

func (r *Reader) openAccount(ctx context.Context, user string) (*account, error) {
	if err := r.Sync(ctx); err != nil {
		return nil, err
	}
	a := &account{user: user, unsettled: r.UnsettledBy(user)}
	a.credits = r.Unwritten.Of(user)
	return a, nil
}

// UnsettledBy lists a user's wins in the journal, as far as the node knows it.
func (r *Reader) UnsettledBy(user string) (wins []wallets.Claim) {
	r.Unsettled.EachWinOf(user, func(of *packet.Winnings, win packet.Win) { wins = append(wins, wallets.ClaimOf(of, win)) })
	return wins
}

// complete finds what the rows lack. older must have the claims in hb_history on the packets of the unsettled wins,
// since a win may be appended again long after it was settled.
func (a *account) complete(rows []wallets.Row, older []wallets.Claim) {
	a.rows, a.unwritten = rows, nil
	counted := map[claimID]bool{}
	for _, credit := range a.credits {
		counted[claimID{credit.No, credit.Slot}] = true
		if credit.Seq > a.row(credit.Currency).Written {
			a.unwritten = append(a.unwritten, credit.Claim)
		}
	}
	if len(a.unsettled) == 0 {
		return
	}
	for _, claim := range append(a.recent(), older...) {
		counted[claimID{claim.No, claim.Slot}] = true
	}
	for _, win := range a.unsettled {
		if id := (claimID{win.No, win.Slot}); !counted[id] {
			counted[id] = true
			a.unwritten = append(a.unwritten, win)
		}
	}
}

// read completes the account inside a snapshot.
func (a *account) read(snapshot sqldb.Session) error {
	byUser, err := wallets.ReadRows(snapshot, []string{a.user})
	if err != nil {
		return err
	}
	var older []wallets.Claim
	if rows := byUser[a.user]; a.needsHistory(rows) {
		nos := make([]packet.No, len(a.unsettled))
		for i, win := range a.unsettled {
			nos[i] = win.No
		}
		slices.Sort(nos)
		older, err = wallets.OlderOn(snapshot, []string{a.user}, slices.Compact(nos))
	}
	a.complete(byUser[a.user], older)
	return err
}

func (a *account) needsHistory(rows []wallets.Row) bool {
	return len(a.unsettled) > 0 && slices.ContainsFunc(rows, func(row wallets.Row) bool { return row.HasOlder })
}

// row is empty for a wallet that has none yet.
func (a *account) row(currency string) wallets.Row {
	for _, row := range a.rows {
		if row.Currency == currency {
			return row
		}
	}
	return wallets.Row{}
}

// recent lists the claims in the rows, and those that are unwritten.
func (a *account) recent() []wallets.Claim {
	claims := slices.Clone(a.unwritten)
	for _, row := range a.rows {
		claims = append(claims, row.Recent...)
	}
	return claims
}

func (a *account) balance(currency string) money.Total {
	balance := a.row(currency).Balance
	for _, claim := range a.unwritten {
		if claim.Currency == currency {
			balance = balance.Add(claim.Credit())
		}
	}
	return balance
}

// Balance reads a wallet. One that was never used holds 0.
func (r *Reader) Balance(ctx context.Context, wallet wallets.Wallet) (money.Total, error) {
	const tries = 3
	for try := 1; ; try++ {
		balance, err := r.balance(ctx, wallet)
		// It is below 0 if a win was answered and spent during the read.
		if err != nil || !balance.Negative() || try == tries {
			return balance, err
		}
		if err := r.Fetch(ctx); err != nil {
			return money.Total{}, err
		}
	}
}

func (r *Reader) balance(ctx context.Context, wallet wallets.Wallet) (money.Total, error) {
	a, err := r.openAccount(ctx, wallet.UserID)
	if err != nil {
		return money.Total{}, err
	}
	rows, err := r.rows.Get(ctx, wallet.UserID)
	if err != nil {
		return money.Total{}, err
	}
	if a.needsHistory(rows) {
		err = r.db.Snapshot(ctx, a.read)
	} else {
		a.complete(rows, nil)
	}
	return a.balance(wallet.Currency), err
}
