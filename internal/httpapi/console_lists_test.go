package httpapi

import (
	"strings"
	"testing"

	"hongbao/internal/idlist"
)

func TestAnImpossibleChoiceInAListIsNamed(t *testing.T) {
	for field, choice := range map[string]idlist.Choice{
		"column": {Column: -2}, "sheet": {Sheet: -1}, "encoding": {Encoding: "ansi"},
	} {
		_, err := readList(t.Context(), call{}, &listSource{Choice: choice, Kind: idlist.Users, Data: []byte("ann")})
		if err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("%+v: got %v, want an error that names %s", choice, err, field)
		}
	}
}
