package packet_test

import (
	"flag"
	"log"
	"testing"
)

// TestMain fixes the seed of the property tests. Pass -rapid.seed=0 for a random one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "2027"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
