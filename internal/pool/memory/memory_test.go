package memory_test

import (
	"testing"

	"hongbao/internal/pool/memory"
	"hongbao/internal/pool/pooltest"
)

func TestStoreKeepsTheContract(t *testing.T) { pooltest.Run(t, memory.New()) }
