package idlist

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"hongbao/internal/packet"
	"hongbao/internal/settings"
)

// spreadsheetDigits is how many digits of a number a spreadsheet keeps.
const spreadsheetDigits = 15

var (
	allDigits   = regexp.MustCompile(`^\d+$`)
	plainID     = regexp.MustCompile(`^'?[\w.@+-]+$`)
	addressLike = regexp.MustCompile(`\d+\.\d+\.[\d*]|::`)
	scientific  = regexp.MustCompile(`^\d+([.,]\d+)?[eE]\+\d+$|^\d[.,]\d+[eE]\d+$|^#(N/A|REF!|VALUE!|NAME\?|DIV/0!|#+)$`)
	formatted   = regexp.MustCompile(`^\d{1,3}([,.'\pZ]\d{3})+$|^\d+[.,]\d+$|^\d{1,4}[-/]\d{1,2}[-/]\d{1,4}$|^\d+月\d+日$|^[０-９]+$`)
	wordy       = regexp.MustCompile(`(?i)[\pZ|：` + separators + `]|^#|名单|列表|合计|总计|^(total|(black|white|deny|allow|block)?list)$`)
)

// take fills l.Items, and returns the line of each.
func (l *List) take(rows []row, kind Kind) (lineOf map[string]int, err error) {
	lineOf = map[string]int{}
	for _, r := range rows {
		columns := []int{l.Column}
		if l.Column == AllColumns {
			columns = r.filled()
		}
		for _, column := range columns {
			if err := l.takeCell(r, r.at(column), kind, lineOf); err != nil {
				return nil, err
			}
		}
	}
	if len(l.Items) == 0 {
		return nil, refuse(Empty, 0, "")
	}
	return lineOf, nil
}

func (l *List) takeCell(r row, c cell, kind Kind, lineOf map[string]int) error {
	item := unquote(c.text)
	if kind == Addresses {
		item = width.Fold.String(item)
	}
	switch {
	case item == "":
		l.skip(EmptyCell, r.line, r.String())
	case kind == Addresses && !isAddress(item):
		return refuse(BadAddress, r.line, c.text)
	case c.mangled || scientific.MatchString(c.text): // after an apostrophe it is meant as text
		return refuse(Mangled, r.line, c.text)
	case packet.CheckUserID("", item) != nil:
		return refuse(BadUser, r.line, c.text)
	case lineOf[item] != 0:
		l.skip(Duplicate, r.line, item)
	case len(l.Items) == settings.MaxListLength:
		return refuse(TooLarge, r.line, "")
	default:
		l.Items = append(l.Items, item)
		lineOf[item] = r.line
		if reason := doubt(r, item, kind); reason != "" {
			l.Doubts = append(l.Doubts, Note{reason, r.line, item})
		}
	}
	return nil
}

// wrappings are the quotes that CSV does not know, and the guards that keep an id as text in a spreadsheet.
var wrappings = [][2]string{{"'", "'"}, {"“", "”"}, {"‘", "’"}, {`="`, `"`}, {"`", "`"}, {"'", ""}, {"`", ""}}

func unquote(text string) string {
	for _, pair := range wrappings {
		if rest, opens := strings.CutPrefix(text, pair[0]); opens && strings.HasSuffix(rest, pair[1]) {
			return trim(strings.TrimSuffix(rest, pair[1]))
		}
	}
	return text
}

func doubt(r row, item string, kind Kind) Reason {
	switch {
	case r.doubt != "":
		return r.doubt
	case kind == Addresses:
		return ""
	case formatted.MatchString(item):
		return Formatted
	case wordy.MatchString(item) || !hasDigit(item) && isHeading(item):
		return Wordy
	default:
		return ""
	}
}

// doubtTheWhole finds what shows only beside the other ids.
func (l *List) doubtTheWhole(lineOf map[string]int) {
	long := slices.DeleteFunc(slices.Clone(l.Items), func(id string) bool { return len(id) <= spreadsheetDigits || !allDigits.MatchString(id) })
	if all(long, looksRounded) {
		for _, id := range long {
			l.Doubts = append(l.Doubts, Note{Rounded, lineOf[id], id})
		}
	}
	if len(l.Items) < 3 || l.SkippedCount > 0 && l.Skipped[0].Reason == Header || len(l.Doubts) > 0 && l.Doubts[0].Text == l.Items[0] {
		return
	}
	// A first line unlike all the others may be a header that is not among the known ones.
	first, rest := l.Items[0], l.Items[1:]
	if !hasDigit(first) && all(rest, hasDigit) || !plainID.MatchString(first) && all(rest, plainID.MatchString) {
		l.Doubts = slices.Insert(l.Doubts, 0, Note{Wordy, lineOf[first], first})
	}
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func looksRounded(id string) bool {
	return len(id) > spreadsheetDigits && allDigits.MatchString(id) && len(strings.TrimRight(id, "0")) <= spreadsheetDigits
}

func all(items []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !holds(item) })
}
