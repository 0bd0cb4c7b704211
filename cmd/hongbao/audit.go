package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"hongbao/internal/app"
)

type auditCommand struct{ app.Storage }

func (c *auditCommand) Run(ctx context.Context) error {
	return app.WithBooks(ctx, c.Storage, func(books *app.Books) error { return audit(ctx, books) })
}

func audit(ctx context.Context, books *app.Books) error {
	report, err := books.Ledger.Audit(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("Checked %d packets, %d claims and %d wallets.\n", report.Packets, report.Claims, report.Wallets)
	for _, currency := range slices.Sorted(maps.Keys(report.Currencies)) {
		books := report.Currencies[currency]
		fmt.Printf("%s: deposited %s, withdrawn %s, in wallets %s, in packets %s\n",
			currency, books.Deposited, books.Withdrawn, books.InWallets, books.InPackets)
	}
	if report.FindingCount == 0 {
		fmt.Println("The books balance.")
		return nil
	}
	for _, finding := range report.Findings {
		fmt.Println("OFF:", finding)
	}
	if hidden := report.FindingCount - len(report.Findings); hidden > 0 {
		fmt.Printf("… and %d more\n", hidden)
	}
	fmt.Println("The books do not balance.")
	return errUnbalanced
}
