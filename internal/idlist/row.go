package idlist

import (
	"slices"
	"strings"
	"unicode"
)

// row is a line of the source that is not empty.
type row struct {
	line  int
	cells []cell
	doubt Reason // about every item in it
}

type cell struct {
	text    string
	mangled bool // a spreadsheet holds it as a number or a date, and not as it was typed
}

// trim drops what surrounds a text unseen: spaces of any width, and the marks that come along when one is copied.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

func newCell(text string) cell { return cell{text: trim(text)} }

// at returns the cell in a column, counted from 1.
func (r row) at(column int) cell {
	if column > len(r.cells) {
		return cell{}
	}
	return r.cells[column-1]
}

// filled lists the columns that are not empty.
func (r row) filled() (columns []int) {
	for i, c := range r.cells {
		if c.text != "" {
			columns = append(columns, i+1)
		}
	}
	return columns
}

// matching lists the columns whose text passes a test.
func (r row) matching(test func(string) bool) []int {
	return slices.DeleteFunc(r.filled(), func(column int) bool { return !test(r.at(column).text) })
}

func (r row) String() string {
	var texts []string
	for _, column := range r.filled() {
		texts = append(texts, r.at(column).text)
	}
	return strings.Join(texts, " | ")
}
