package settings

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// fields is settings by JSON name, which lets them be merged and compared without listing them again.
type fields map[string]jsontext.Value

func fieldsOf(s Settings) (f fields) {
	text, _ := json.Marshal(s, json.Deterministic(true)) // plain, checked data
	_ = json.Unmarshal(text, &f)
	return f
}

func (f fields) settings() (s Settings, err error) {
	text, err := json.Marshal(f)
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	return s, err
}

func (f fields) with(other fields) fields {
	merged := fields{}
	maps.Copy(merged, f)
	maps.Copy(merged, other)
	return merged
}

// without keeps the fields that differ from the other's.
func (f fields) without(other fields) fields {
	differing := maps.Clone(f)
	maps.DeleteFunc(differing, func(name string, value jsontext.Value) bool { return bytes.Equal(value, other[name]) })
	return differing
}

// describeChange words a change for the log. It is empty if nothing differs.
func (f fields) describeChange(after fields) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(after.without(f))) {
		var oldList, newList []string
		if json.Unmarshal(f[name], &oldList) == nil && json.Unmarshal(after[name], &newList) == nil {
			parts = append(parts, name+": added "+missingFrom(oldList, newList)+", removed "+missingFrom(newList, oldList))
		} else {
			parts = append(parts, fmt.Sprintf("%s: %s to %s", name, f[name], after[name]))
		}
	}
	return strings.Join(parts, "; ")
}

// missingFrom names the first of the items that the sorted list lacks, and counts the rest.
func missingFrom(list, items []string) string {
	const named = 20
	missing := slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		_, found := slices.BinarySearch(list, item)
		return found
	})
	switch {
	case len(missing) == 0:
		return "none"
	case len(missing) > named:
		return fmt.Sprintf("%q and %d more", missing[:named], len(missing)-named)
	default:
		return fmt.Sprintf("%q", missing)
	}
}
