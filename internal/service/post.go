package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"hongbao/internal/batch"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/problem"
	"hongbao/internal/sqldb"
)

const (
	maxKeyCharacters = 255
	postTimeout      = 8 * time.Second
	maxPostTries     = 4
)

var postingLimits = batch.Limits{Workers: 1, BatchKeys: 256, BatchWeight: 512, GroupWeight: 256, KeyWaiting: 10_000, Waiting: 20_000, MaxWait: 3 * time.Second}

type posting struct {
	ctx  context.Context // a posting is a request waiting in a queue
	move *ledger.Move
	done chan error
}

// weight is the posting's share of a batch: 1, and 1 more for each chunk of shares and each hundred recipients.
func (p *posting) weight() int {
	weight := 1 + len(p.move.Shares)
	if p.move.Packet != nil {
		weight += len(p.move.Packet.Recipients) / 100
	}
	return weight
}

func (p *posting) refuse(cause error) { p.done <- problem.New(problem.Unavailable, "%v", cause) }

// startPostings starts the queue of postings. A wallet that is held is kept out of other wallets' batches.
func (s *Service) startPostings() {
	together, alone := postingLimits, postingLimits
	together.Crowd, together.Linger, together.LingerWeight = s.Engine.Crowd, 15*time.Millisecond, 64
	alone.Workers = 4
	s.heldWallets = batch.NewIsolator(batch.Isolation[ledger.Wallet, *posting]{
		Limits:       alone,
		OneKeyCauses: sqldb.IsLockTimeout,
		Alone:        s.postBatch,
		Weigh:        (*posting).weight,
		Refuse:       (*posting).refuse,
	})
	s.postings = batch.NewQueue(together, func(groups []batch.Group[ledger.Wallet, *posting]) {
		s.heldWallets.Run(groups, s.postBatch)
	})
}

// newMove ties a request to its idempotency key, which is scoped by route and user.
func newMove(route, user, key string, request any) (*ledger.Move, error) {
	if key == "" {
		return nil, problem.Invalid("Idempotency-Key", "this header is required, so that the request is safe to repeat")
	}
	if err := packet.CheckLabel("Idempotency-Key", key, maxKeyCharacters); err != nil {
		return nil, err
	}
	canonical, err := json.Marshal(request, jsontext.ReorderRawObjects(true))
	return &ledger.Move{Key: sha256.Sum256([]byte(route + "\n" + user + "\n" + key)), Request: sha256.Sum256(canonical)}, err
}

// post applies a move. number gives it a new number before each try.
func (s *Service) post(ctx context.Context, move *ledger.Move, number func(now time.Time)) error {
	s.paying.RLock()
	defer s.paying.RUnlock()
	// A transfer's answer has the balance, so it needs the user's wins first. A send needs them only if money is short.
	if move.Type != ledger.Send {
		if err := s.settleWinsOf(ctx, move.UserID); err != nil {
			return err
		}
	}
	for try := 1; ; try++ {
		number(s.Now())
		seen := s.Reader.Unwritten.Seq()
		err := s.submit(ctx, move)
		switch {
		case try < maxPostTries && problem.Is(err, problem.InsufficientFunds):
			// The money may be in credits that this node had not seen, even if another node has spent from them.
			if err := s.settleWinsOf(ctx, move.UserID); err != nil {
				return err
			}
			if s.Reader.Unwritten.Seq() == seen {
				return err
			}
		case try < maxPostTries && (errors.Is(err, sqldb.ErrDuplicate) || sqldb.IsLockTimeout(err)):
		default:
			return err
		}
	}
}

var errWinsUnsettled = problem.New(problem.Unavailable, "the user's latest wins could not be settled yet")

// settleWinsOf makes a user's answered wins spendable. They are once they have been checked against their packets.
func (s *Service) settleWinsOf(ctx context.Context, user string) error {
	if err := s.Reader.Fetch(ctx); err != nil {
		return err
	}
	var nos []packet.No
	for _, win := range s.Reader.UnsettledBy(user) {
		if win.ToWallet {
			nos = append(nos, win.No)
		}
	}
	if len(nos) > 0 && s.Settler.CatchUp(ctx, nos...) {
		return errWinsUnsettled
	}
	return nil
}

// submit lets concurrent moves share a commit. A large one goes alone, so as not to hold the others up.
func (s *Service) submit(ctx context.Context, move *ledger.Move) error {
	p := &posting{ctx, move, make(chan error, 1)}
	if p.weight() > postingLimits.GroupWeight {
		_ = s.postBatch([]batch.Group[ledger.Wallet, *posting]{{Items: []*posting{p}}}) // p hears of any error
	} else if err := s.postings.Add(move.Wallet, p, p.weight()); err != nil {
		p.refuse(err)
	}
	return <-p.done
}

// postBatch answers every posting, and returns nil only if it got the locks of their wallets.
func (s *Service) postBatch(groups []batch.Group[ledger.Wallet, *posting]) error {
	var postings []*posting
	var moves []*ledger.Move
	for _, group := range groups {
		for _, p := range group.Items {
			if err := p.ctx.Err(); err != nil {
				p.done <- err
			} else {
				postings, moves = append(postings, p), append(moves, p.move)
			}
		}
	}
	if len(moves) == 0 {
		return context.Canceled
	}
	ctx, cancel := context.WithTimeout(context.Background(), postTimeout)
	defer cancel()
	err := s.Ledger.Post(ctx, s.Reader.Unwritten, moves)
	for _, p := range postings {
		if err != nil {
			p.done <- err
		} else {
			p.done <- p.move.Refusal
		}
	}
	return err
}
