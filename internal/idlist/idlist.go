// Package idlist reads a list of user ids or addresses as people paste or save one. It says what it left out
// and what looks wrong, and it asks for what it would have to guess.
package idlist

import (
	"bytes"
	"fmt"

	"hongbao/internal/budget"
)

// Kind is what a list holds.
type Kind string

// The kinds of list.
const (
	Users     Kind = "users"
	Addresses Kind = "addresses"
)

// Choice is what a person chose to read. Where they chose nothing, Read takes what is plain, or else asks.
type Choice struct {
	Encoding string `json:"encoding"` // of a text, by its name in browsers
	Sheet    int    `json:"sheet"`    // from 1
	Column   int    `json:"column"`   // from 1, or AllColumns
}

// These two choose no column in particular.
const (
	FindColumn = 0
	AllColumns = -1
)

const maxNotes = 100

// cellBytes is the memory that a cell of a text or an element of a workbook's XML may take while it is read.
const cellBytes = 200

// WorkBytes is about the most memory that one Read takes. A source that needs more is refused.
func WorkBytes() int { return min(budget.Work.Bytes(), 3_000_000*cellBytes) }

func maxCells() int { return WorkBytes() / cellBytes }

// List is what was read.
type List struct {
	Items        []string `json:"items"`   // in the order of the source, each once
	Skipped      []Note   `json:"skipped"` // the first of them; empty lines are not noted
	SkippedCount int      `json:"skipped_count"`
	Doubts       []Note   `json:"doubts"` // items that a person should look at
	Columns      []Column `json:"columns"`
	Sheets       []string `json:"sheets"` // the names of all, in order
	Choice                // what was read
}

// Column shows a person what a column begins with.
type Column struct {
	Number int      `json:"number"`
	Sample []string `json:"sample"`
}

// Reason says why a text was skipped, is in doubt, or stopped the reading. The console words each in its own language.
type Reason string

// Note is a remark about one place in the source.
type Note struct {
	Reason Reason `json:"reason"`
	Line   int    `json:"line,omitzero"`
	Text   string `json:"text,omitzero"`
}

// Why a text was skipped.
const (
	Title      Reason = "title"
	Header     Reason = "header"
	Duplicate  Reason = "duplicate"
	EmptyCell  Reason = "empty_cell"
	OtherSheet Reason = "other_sheet"
)

// Why an item is in doubt.
const (
	Wordy     Reason = "wordy"     // it reads like a title, a total or several ids
	Formatted Reason = "formatted" // it reads like a number or a date that a spreadsheet wrote
	Rounded   Reason = "rounded"   // every long id has only zeros after its 15th digit
	Hidden    Reason = "hidden"    // its row is hidden or filtered out
	Encoding  Reason = "encoding"  // it is the first that would read otherwise if the assumed encoding is wrong
)

// What a person has to choose before anything is read.
const (
	WhichEncoding Reason = "which_encoding"
	WhichSheet    Reason = "which_sheet"
	WhichColumn   Reason = "ambiguous"
)

// Why nothing was read.
const (
	NotText    Reason = "not_text"
	NotXLSX    Reason = "not_xlsx"
	TooLarge   Reason = "too_large"
	BadQuote   Reason = "bad_quote"
	Ragged     Reason = "ragged" // only a doubt if the column was chosen
	Mangled    Reason = "mangled"
	BadUser    Reason = "bad_user"
	BadAddress Reason = "bad_address"
	Empty      Reason = "empty"
)

// RefusalError is why a list was not read.
type RefusalError struct{ Note }

func (e *RefusalError) Error() string {
	return fmt.Sprintf("line %d: %s: %q", e.Line, e.Reason, e.Text)
}

func refuse(reason Reason, line int, text string) error {
	return &RefusalError{Note{reason, line, excerpt(text)}}
}

func excerpt(text string) string { return fmt.Sprintf("%.140s", text) }

// Read reads an .xlsx file or a text. Every error is a *RefusalError, and beside one the list has only what there is
// to choose from.
func Read(data []byte, kind Kind, choice Choice) (List, error) {
	list := List{Choice: choice}
	if err := list.read(data, kind); err != nil {
		return List{Columns: list.Columns, Sheets: list.Sheets, Choice: list.Choice}, err
	}
	return list, nil
}

func (l *List) read(data []byte, kind Kind) error {
	assumed := l.Encoding == "" && !hasByteOrderMark(data)
	rows, err := l.readRows(data, kind)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return refuse(Empty, 0, "")
	}
	body, err := l.layOut(rows, kind)
	if err != nil {
		return err
	}
	lineOf, err := l.take(body, kind)
	if err != nil || kind == Addresses {
		return err
	}
	l.doubtTheWhole(lineOf)
	if assumed {
		return l.checkEncoding(lineOf)
	}
	return nil
}

func (l *List) readRows(data []byte, kind Kind) ([]row, error) {
	const zipFile, officeFile = "PK\x03\x04", "\xD0\xCF\x11\xE0" // the second is .xls, or has a password
	switch {
	case bytes.HasPrefix(data, []byte(zipFile)):
		return l.readWorkbook(data, kind)
	case bytes.HasPrefix(data, []byte(officeFile)):
		return nil, refuse(NotXLSX, 0, "")
	default:
		return l.readText(data)
	}
}

func (l *List) skip(reason Reason, line int, text string) {
	if l.SkippedCount++; len(l.Skipped) < maxNotes {
		l.Skipped = append(l.Skipped, Note{reason, line, excerpt(text)})
	}
}
