package idlist

import (
	"slices"
	"strings"

	"golang.org/x/text/width"

	"hongbao/internal/limit"
)

const maxTitleRows, maxOfferedColumns, sampleRows = 10, 50, 3

// headings name the wanted column. The first group wins over the second, since "id" may only number the rows.
var headings = map[Kind][2][]string{
	Users: {
		{"userid", "userids", "uid", "openid", "unionid", "memberid", "accountid", "用户id", "用户编号", "会员id", "账号id", "用戶id"},
		{"id", "ids", "user", "users", "username", "account", "用户", "用户名", "账号", "帐号", "账户", "用戶"},
	},
	Addresses: {
		{"ip", "ips", "ipaddress", "ipaddresses", "cidr", "ip地址", "ip段", "网段"},
		{"address", "addresses", "range", "地址"},
	},
}

var headingNoise = strings.NewReplacer(" ", "", "\u00a0", "", "_", "", "-", "", ":", "", "*", "")

func headingOf(text string) string {
	return headingNoise.Replace(strings.ToLower(width.Fold.String(text)))
}

func isHeading(kind Kind, text string) bool {
	name := headingOf(text)
	return slices.Contains(headings[kind][0], name) || slices.Contains(headings[kind][1], name)
}

func isAddress(text string) bool {
	_, err := limit.ParseRange(width.Fold.String(unquote(text)))
	return err == nil
}

// findHeader returns the index of the header row, or -1, and the columns that it names as the wanted one.
func findHeader(rows []row, kind Kind) (index int, named []int) {
	for i, r := range rows[:min(len(rows), maxTitleRows)] {
		groups := headings[kind]
		if i == len(rows)-1 {
			groups[1] = nil // with nothing below it, "user" is more likely someone's id
		}
		for _, group := range groups {
			named = slices.DeleteFunc(r.filled(), func(column int) bool { return !slices.Contains(group, headingOf(r.at(column).text)) })
			// In a plain list, someone who is called "user" must not make titles of the ids above.
			isEntry := func(above row) bool {
				return len(above.filled()) >= len(r.filled()) && plainID.MatchString(above.at(above.filled()[0]).text)
			}
			if len(named) > 0 && !slices.ContainsFunc(rows[:i], isEntry) {
				return i, named
			}
		}
	}
	return -1, nil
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
func (l *List) layOut(rows []row, kind Kind, chosen int) ([]row, error) {
	header, candidates := findHeader(rows, kind)
	if header < 0 && kind == Addresses {
		header, candidates = findAddresses(rows)
	}
	for i, r := range rows[:header+1] {
		if i == header {
			l.skip(Header, r.line, r.String())
		} else {
			l.skip(Title, r.line, r.String())
		}
	}
	body := rows[header+1:]
	l.describeColumns(rows[max(header, 0):])
	switch {
	case chosen != FindColumn:
		l.Column = chosen
	case len(l.Columns) == 1:
		l.Column = l.Columns[0].Number
	case header < 0 && (len(body) == 1 || kind == Addresses && len(candidates) == len(l.Columns)):
		l.Column = AllColumns
	case len(candidates) == 1:
		l.Column = candidates[0]
	default:
		first := rows[max(header, 0):][max(slices.IndexFunc(rows[max(header, 0):], func(r row) bool { return len(r.filled()) > 1 }), 0)]
		return nil, refuse(Ambiguous, first.line, first.String())
	}
	if header >= 0 && chosen == FindColumn && l.Column != AllColumns {
		return body, checkWidths(rows[header], body)
	}
	return body, nil
}

// checkWidths refuses a row that runs past the header: a stray separator may have moved its cells, or it holds several items.
func checkWidths(header row, body []row) error {
	for _, r := range body {
		if slices.Max(r.filled()) > len(header.cells) {
			return refuse(Ragged, r.line, r.String())
		}
	}
	return nil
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
