package idlist

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// questionable matches the ids that an encoding may have garbled, where nobody has said that it is the right one.
var questionable = map[string]*regexp.Regexp{
	// Some GBK is valid UTF-8 too. It then reads as two-byte characters that are not accents within a word.
	"utf-8": regexp.MustCompile(`[\x{80}-\x{7FF}]{2}|^\PL*[\x{80}-\x{7FF}]\PL*$`),
	// Nearly any bytes are valid GB18030.
	"gb18030": regexp.MustCompile(`[[:^ascii:]]`),
}

// IsEncoding says whether a name may be chosen.
func IsEncoding(name string) bool {
	_, err := htmlindex.Get(name)
	return err == nil
}

func hasByteOrderMark(data []byte) bool {
	marks := []string{"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}
	return slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) })
}

// decode goes by a byte order mark, or else by the choice. The default is UTF-8, or what Chinese Excel saves.
func (l *List) decode(data []byte) (string, error) {
	if l.Encoding == "" && !hasByteOrderMark(data) {
		l.Encoding = "gb18030"
		if utf8.Valid(data) {
			l.Encoding = "utf-8"
		}
	}
	charset, err := htmlindex.Get(cmp.Or(l.Encoding, "utf-8"))
	if err != nil {
		return "", refuse(NotText, 0, "")
	}
	text, _, err := transform.String(unicode.BOMOverride(charset.NewDecoder()), string(data))
	if err != nil {
		return "", refuse(NotText, 0, "")
	}
	return strings.TrimPrefix(text, "\uFEFF"), nil
}

// checkEncoding points out the first id that the assumed encoding may have garbled, and asks if it probably has.
func (l *List) checkEncoding(lineOf map[string]int) error {
	pattern := questionable[l.Encoding]
	if pattern == nil {
		return nil // a workbook
	}
	index := slices.IndexFunc(l.Items, pattern.MatchString)
	if index < 0 {
		return nil
	}
	id := l.Items[index]
	if l.Encoding == "utf-8" {
		l.Encoding = ""
		return refuse(WhichEncoding, lineOf[id], id)
	}
	l.Doubts = slices.Insert(l.Doubts, 0, Note{Encoding, lineOf[id], id})
	return nil
}
