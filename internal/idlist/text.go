package idlist

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"
)

// separators are in order of preference: a comma inside a cell is far more likely than a tab.
const separators = "\t;,，；、"

var (
	lineEnds        = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	markupLine      = regexp.MustCompile("(?m)^(\"?sep=.{1,2}|```\\w*)$") // a hint to Excel, or a chat's code fence
	formulaGuard    = regexp.MustCompile(`(?m)(^|[ ` + separators + `])="([^"\n` + separators + `]+)"`)
	notSeparating   = regexp.MustCompile(`(?m)"[^"]*"|^\t|\t$|\t([,;])|([,;])\t`) // such tabs keep ids as text
	quoteOrSplitter = regexp.MustCompile(`"[^"]*"|[` + separators + `]`)
)

// readText splits a table at its one separator, and a plain list, or a single line, at any of them.
func (l *List) readText(data []byte) ([]row, error) {
	text, err := l.decode(data)
	if err != nil {
		return nil, err
	}
	text = lineEnds.Replace(text)
	if bad := strings.IndexAny(text, "\x00\uFFFD"); bad >= 0 {
		return nil, refuse(NotText, 1+strings.Count(text[:bad], "\n"), "")
	}
	text = markupLine.ReplaceAllString(text, "")
	text = formulaGuard.ReplaceAllString(text, `$1'$2`) // the quotes of ="007" are not valid CSV
	if l.Column != AllColumns && strings.Contains(strings.TrimSpace(text), "\n") {
		return split(text, commonestSeparator(text))
	}
	return split(quoteOrSplitter.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return ","
	}), ',')
}

// commonestSeparator is the one on the most lines.
func commonestSeparator(text string) rune {
	unquoted := notSeparating.ReplaceAllString(text, "$1$2")
	best, most := ',', 0
	for _, separator := range separators {
		lines := 0
		for line := range strings.Lines(unquoted) {
			if strings.ContainsRune(line, separator) {
				lines++
			}
		}
		if lines > most {
			best, most = separator, lines
		}
	}
	return best
}

func split(text string, separator rune) (rows []row, err error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	for cellsLeft := maxCells(); ; {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, refuse(BadQuote, bad.StartLine, strings.SplitN(text, "\n", bad.StartLine+1)[bad.StartLine-1])
		}
		if cellsLeft -= len(record); cellsLeft < 0 {
			return nil, refuse(TooLarge, 0, "")
		}
		var r row
		r.line, _ = reader.FieldPos(0)
		for _, field := range record {
			r.cells = append(r.cells, newCell(field))
		}
		if r.filled() != nil {
			rows = append(rows, r)
		}
	}
}
