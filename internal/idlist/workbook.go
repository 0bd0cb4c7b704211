package idlist

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxUnzippedBytes holds 100,000 rows of a few columns.
const maxUnzippedBytes = 32 << 20

// readWorkbook reads one sheet, and notes the others.
func (l *List) readWorkbook(data []byte, kind Kind) ([]row, error) {
	if err := checkSize(data); err != nil {
		return nil, err
	}
	// Equal limits keep every part in memory, and out of temporary files.
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnzippedBytes, UnzipXMLSizeLimit: maxUnzippedBytes})
	if err != nil || book.SheetCount == 0 {
		return nil, refuse(NotXLSX, 0, "")
	}
	defer book.Close()
	l.Sheets = book.GetSheetList()
	return l.pickSheet(book, kind)
}

// pickSheet returns the rows of the chosen sheet, or else of one that ranks above every other.
func (l *List) pickSheet(book *excelize.File, kind Kind) (rows []row, err error) {
	chosen, best := l.Sheet, 0
	var filled []int
	for i, name := range l.Sheets {
		found, err := readSheet(book, name)
		if err != nil {
			return nil, err
		}
		if found == nil {
			continue
		}
		filled = append(filled, i+1)
		switch rank := rankSheet(book, name, found, kind); {
		case chosen == i+1, chosen == 0 && rank > best:
			l.Sheet, rows, best = i+1, found, rank
		case chosen == 0 && rank == best:
			l.Sheet = 0
		}
	}
	if l.Sheet == 0 && filled != nil {
		return nil, refuse(WhichSheet, 0, "")
	}
	for _, number := range filled {
		if number != l.Sheet {
			l.skip(OtherSheet, 0, l.Sheets[number-1])
		}
	}
	return rows, nil
}

// rankSheet is highest for a sheet whose header names the wanted column, and zero for a hidden one.
func rankSheet(book *excelize.File, name string, rows []row, kind Kind) int {
	if visible, _ := book.GetSheetVisible(name); !visible {
		return 0
	}
	if _, named := findHeader(rows, kind); len(named) > 0 {
		return 2
	}
	return 1
}

// checkSize refuses a workbook before it is parsed, since each element takes far more memory than its text.
func checkSize(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return refuse(NotXLSX, 0, "")
	}
	var elements elementCount
	bytesLeft := uint64(maxUnzippedBytes)
	for _, file := range archive.File {
		if file.UncompressedSize64 > bytesLeft {
			return refuse(TooLarge, 0, "")
		}
		bytesLeft -= file.UncompressedSize64
		part, err := file.Open()
		if err == nil {
			_, err = io.Copy(&elements, part) //nolint:gosec // a part cannot be longer than it says
		}
		if err != nil {
			return refuse(NotXLSX, 0, "")
		}
	}
	if int(elements) > maxCells() {
		return refuse(TooLarge, 0, "")
	}
	return nil
}

// elementCount is about how many XML elements were written to it.
type elementCount int

func (n *elementCount) Write(text []byte) (int, error) {
	*n += elementCount(bytes.Count(text, []byte("<")) - bytes.Count(text, []byte("</")))
	return len(text), nil
}

// readSheet reads each cell both as it is stored and as it is shown.
func readSheet(book *excelize.File, sheet string) (rows []row, err error) {
	storedRows, storedErr := book.Rows(sheet)
	shownRows, shownErr := book.Rows(sheet)
	if cmp.Or(storedErr, shownErr) != nil {
		return nil, refuse(NotXLSX, 0, "")
	}
	defer storedRows.Close()
	defer shownRows.Close()
	for line, cellsLeft := 1, maxCells(); storedRows.Next() && shownRows.Next(); line++ {
		r := row{line: line}
		if storedRows.GetRowOpts().Hidden {
			r.doubt = Hidden
		}
		stored, storedErr := storedRows.Columns(excelize.Options{RawCellValue: true})
		shown, shownErr := shownRows.Columns()
		if cmp.Or(storedErr, shownErr) != nil {
			return nil, refuse(NotXLSX, line, "")
		}
		if cellsLeft -= len(stored) + 1; cellsLeft < 0 {
			return nil, refuse(TooLarge, 0, "")
		}
		shown = append(shown, make([]string, max(len(stored)-len(shown), 0))...)
		for i := range stored {
			r.cells = append(r.cells, sheetCell(stored[i], shown[i], func() bool {
				name, _ := excelize.CoordinatesToCellName(i+1, line) // both are in range
				kind, _ := book.GetCellType(sheet, name)
				return kind == excelize.CellTypeNumber || kind == excelize.CellTypeUnset
			}))
		}
		if r.filled() != nil {
			rows = append(rows, r)
		}
	}
	if storedRows.Error() != nil {
		return nil, refuse(NotXLSX, 0, "")
	}
	return rows, nil
}

var shownAsNumber = regexp.MustCompile(`^[\d, ]+(\.0+)?$|^[\d.]+E\+\d+$`)

// sheetCell asks isNumeric, which loads the whole sheet, only where nothing else tells a number from a text.
func sheetCell(stored, shown string, isNumeric func() bool) cell {
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil || stored == shown && (!looksRounded(stored) || !isNumeric()) {
		return newCell(stored)
	}
	digits := strconv.FormatFloat(number, 'f', -1, 64)
	switch {
	case !allDigits.MatchString(digits) || len(digits) > spreadsheetDigits || !shownAsNumber.MatchString(strings.TrimSpace(shown)):
		return cell{text: cmp.Or(shown, stored), mangled: true}
	case strings.TrimLeft(shown, "0") == digits:
		return newCell(shown) // a format that keeps leading zeros
	default:
		return newCell(digits)
	}
}
