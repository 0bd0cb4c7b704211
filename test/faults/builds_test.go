//go:build linux

package faults

import (
	"testing"

	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

const product = "hongbao/cmd/hongbao"

type build func() (path string, err error)

var (
	stockBuild  build = harness.Variant(product)
	recipeBuild build = harness.Variant("hongbao/bench/recipe")

	// skewedBuild runs a minute behind if FAULTS_CLOCK is "behind", and else a minute ahead.
	skewedBuild build = harness.Variant(product, harness.Edit{
		File: "internal/clock/clock.go",
		Old:  "\t\"time\"\n)",
		New: `"time"; "os")
			func init() {
				skew := time.Minute
				if os.Getenv("FAULTS_CLOCK") == "behind" { skew = -skew }
				local = func() time.Time { return time.Now().Add(skew) }
			}`,
	})

	// fencelessBuild takes the wins of any epoch.
	fencelessBuild build = harness.Variant(product, harness.Edit{
		File: "internal/journal/journal.go", Old: "f.Gate == Open && f.Epoch == epoch", New: "f.Gate == Open",
	})

	// blindBuild finds no win of a user in the journal.
	blindBuild build = harness.Variant(product, harness.Edit{
		File: "internal/current/account.go",
		Old:  "UnsettledBy(user string) (wins []wallets.Claim) {",
		New:  `UnsettledBy(user string) (wins []wallets.Claim) { user = ""`,
	})
)

func (b build) path(t *testing.T) string {
	t.Helper()
	path, err := b()
	testenv.Require(t, err)
	return path
}
