package idlist

import (
	"strings"
	"unicode"
)

// row is a line of the source that is not empty.
type row struct {
	line   int
	cells  []cell
	hidden bool
}

type cell struct {
	text    string
	mangled bool // a spreadsheet holds it as a number or a date, and not as it was typed
}

// newCell drops what surrounds a text unseen: spaces of any width, and the marks that come along when one is copied.
func newCell(text string) cell {
	return cell{text: strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })}
}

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

func (r row) String() string {
	var texts []string
	for _, column := range r.filled() {
		texts = append(texts, r.at(column).text)
	}
	return strings.Join(texts, " | ")
}
