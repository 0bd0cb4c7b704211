package main

import (
	"context"
	"errors"
	"fmt"

	"hongbao/internal/app"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
)

type frozenCommand struct {
	app.Storage
	ID     string `arg:"" optional:"" help:"The packet whose conflict to show. Without it, frozen packets are listed."`
	Settle bool   `env:"-" help:"Pay the wins that the packet can, refund the rest of it, and close it."`
}

func (c *frozenCommand) Run(ctx context.Context) error {
	if c.Settle && c.ID == "" {
		return errors.New("--settle needs the packet's id")
	}
	return app.WithBooks(ctx, c.Storage, func(books *app.Books) error {
		if c.ID != "" {
			dispute, err := books.Dispute(ctx, packet.ID(c.ID), c.Settle)
			if err == nil {
				c.print(dispute)
			}
			return err
		}
		frozen, err := books.Frozen(ctx)
		for _, p := range frozen {
			cause := "its wins conflict"
			if p.InDoubt() {
				cause = "in doubt"
			}
			fmt.Printf("%s  from %q, holds %d %s: %s\n", p.ID, p.SenderID, p.Outstanding(), p.Currency, cause)
		}
		return say(err, "%d frozen.", len(frozen))
	})
}

func (c *frozenCommand) print(d ledger.Dispute) {
	fmt.Printf("Packet %s: %d %s from %q.\n", d.ID, d.Amount, d.Currency, d.SenderID)
	for _, win := range d.Unpayable {
		fmt.Printf("CONFLICT: %q was told of %d for slot %d, but %s\n", win.User, win.Amount, win.Slot, win.Reason)
	}
	if c.Settle {
		fmt.Printf("Paid %d wins and refunded %d. The packet is %s.\n", len(d.Payable), d.RefundedAmount, d.State)
	} else {
		fmt.Printf("--settle would pay %d other wins that were set aside, and refund %d.\n", len(d.Payable), d.Outstanding())
	}
	if len(d.Unpayable) > 0 {
		fmt.Println("A packet never pays more than was put in. To honour the conflicting wins, deposit their amounts.")
	}
}
