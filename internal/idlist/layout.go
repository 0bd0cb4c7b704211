package idlist

import (
	"slices"

	"golang.org/x/text/width"

	"hongbao/internal/limit"
)

const maxOfferedColumns, sampleRows = 50, 3

func isAddress(text string) bool {
	_, err := limit.ParseRange(width.Fold.String(unquote(text)))
	return err == nil
}

// findAddresses does without known headings: the rows above the first address are titles, and the columns are those with one.
func findAddresses(rows []row) (header int, columns []int) {
	header = -1
	for i, r := range rows {
		columns = append(columns, slices.DeleteFunc(r.filled(), func(column int) bool {
			return slices.Contains(columns, column) || !isAddress(r.at(column).text)
		})...)
		if len(columns) == 0 && i == header+1 && i < maxTitleRows && !addressLike.MatchString(r.String()) {
			header = i
		}
	}
	if len(columns) == 0 {
		return -1, nil
	}
	return header, columns
}

// layOut skips the titles and the header, settles l.Column, and returns the rows that hold the items.
func (l *List) layOut(rows []row, kind Kind) ([]row, error) {
	header, candidates := findHeader(rows, kind)
	if header < 0 && kind == Addresses {
		header, candidates = findAddresses(rows)
	}
	for _, r := range rows[:max(header, 0)] {
		l.skip(Title, r.line, r.String())
	}
	table, body := rows[max(header, 0):], rows[header+1:]
	top := max(slices.IndexFunc(table, func(r row) bool { return len(r.filled()) > 1 }), 0)
	l.describeColumns(table)
	chosen := l.Column != FindColumn
	switch {
	case chosen:
	case len(l.Columns) == 1:
		l.Column = l.Columns[0].Number
	case header < 0 && (len(body) == 1 || kind == Addresses && len(candidates) == len(l.Columns)):
		l.Column = AllColumns
	case len(candidates) == 1:
		l.Column = candidates[0]
	default:
		return nil, refuse(WhichColumn, table[top].line, table[top].String())
	}
	if header >= 0 {
		l.skip(Header, table[0].line, table[0].String())
	}
	switch {
	case l.Column == AllColumns:
	case header >= 0:
		return body, checkWidths(table[0], body, chosen)
	case kind == Users && len(l.Columns) > 1:
		doubtTheTop(body[:min(top+1, maxTitleRows)])
	}
	return body, nil
}

// checkWidths looks for rows that run past the header: a stray separator may have moved their cells.
func checkWidths(header row, body []row, chosen bool) error {
	for i, r := range body {
		if slices.Max(r.filled()) <= len(header.cells) {
			continue
		}
		if !chosen {
			return refuse(Ragged, r.line, r.String())
		}
		body[i].doubt = Ragged
	}
	return nil
}

// doubtTheTop marks the first rows of a table without a known header, which may be titles and an unknown one.
func doubtTheTop(rows []row) {
	for i, r := range rows {
		if len(r.filled()) == 1 || len(r.matching(allDigits.MatchString)) == 0 {
			rows[i].doubt = Wordy
		}
	}
}

func (l *List) describeColumns(rows []row) {
	for number := 1; number <= maxOfferedColumns; number++ {
		column := Column{Number: number}
		for _, r := range rows {
			if text := r.at(number).text; text != "" {
				if column.Sample = append(column.Sample, excerpt(text)); len(column.Sample) == sampleRows {
					break
				}
			}
		}
		if column.Sample != nil {
			l.Columns = append(l.Columns, column)
		}
	}
}
