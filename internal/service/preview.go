package service

import (
	"math/big"
	"slices"

	"hongbao/internal/packet"
)

const previewShares, previewBars = 50_000, 24

// Histogram is how the shares of a split fall. Bar i counts those from Low + i × Width, up to the next bar.
type Histogram struct {
	Low    int64 `json:"low"`
	Width  int64 `json:"width"`
	Counts []int `json:"counts"`
	// High is the largest share drawn. The last bar also holds the rare ones that lie beyond it.
	High   int64 `json:"high"`
	Median int64 `json:"median"`
}

// Preview draws the order's split many times or, if it is large, once at a smaller size with the same mean.
func Preview(order packet.Order) (Histogram, error) {
	if err := order.Validate(); err != nil {
		return Histogram{}, err
	}
	spec := order.Spec()
	if spec.Count > previewShares {
		scaled := new(big.Int).Mul(big.NewInt(spec.Amount), big.NewInt(previewShares))
		spec.Amount, spec.Count = scaled.Div(scaled, big.NewInt(int64(spec.Count))).Int64(), previewShares
	}
	var drawn []int64
	for len(drawn) < previewShares/5 {
		shares, err := spec.Shares()
		if err != nil {
			return Histogram{}, err
		}
		drawn = append(drawn, shares...)
	}
	slices.Sort(drawn)
	h := Histogram{Low: drawn[0], High: drawn[len(drawn)-1], Median: drawn[len(drawn)/2]}
	span := drawn[len(drawn)*999/1000] - h.Low
	h.Width = span/previewBars + 1
	h.Counts = make([]int, span/h.Width+1)
	for _, share := range drawn {
		h.Counts[min((share-h.Low)/h.Width, int64(len(h.Counts)-1))]++
	}
	return h, nil
}
