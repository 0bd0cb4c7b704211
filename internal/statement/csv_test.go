package statement

import "testing"

func TestTextCannotBecomeAFormulaAfterAnySeparator(t *testing.T) {
	for text, want := range map[string]string{
		"alice":      "alice",
		"恭喜;发财":      "恭喜;发财",
		"=1+1":       "'=1+1",
		"a;=1+1":     "a;'=1+1",
		"a\n @SUM()": "a\n' @SUM()",
		"a;\"=1":     "a;'\"=1",
	} {
		if got := asText(text); got != want {
			t.Errorf("asText(%q) = %q, want %q", text, got, want)
		}
	}
}
