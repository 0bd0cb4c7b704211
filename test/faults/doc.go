// Package faults runs real nodes and stores under load, breaks them, and has package witness hold every
// answer against the final ledger. By default each fault strikes once in each topology; scripts/faults
// goes on for as long as one likes. A seed fixes the draws, but not the timing. It needs Linux.
package faults
