package idlist

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

const maxTitleRows = 10

var (
	// naming are the only headings by which a column is read without asking. "ID" may just number the rows.
	naming = map[Kind]*regexp.Regexp{
		Users:     regexp.MustCompile(`^((user|u|open|union|member|account|用户|用戶|会员|账号)ids?|用户编号)$`),
		Addresses: regexp.MustCompile(`^(ips?|ipaddress(es)?|cidr|ip地址|ip段|网段)$`),
	}
	// common headings only tell a header from an entry.
	common = regexp.MustCompile(`^(` +
		`(user|employee|staff|customer|member|account|full|nick|login)?(ids?|name|number)|users?|account|` +
		`(phone|mobile)(number)?|e?mail(address)?|recipients?|` +
		`(用户|用戶|员工|会员|客户|人员|联系|微信|电子)?` +
		`(id|姓名|名字|名称|昵称|工号|学号|编号|序号|账号|帐号|账户|卡号|邮箱|地址|(手机|电话|身份证)(号码?)?)|` +
		`用户名?|用戶|员工|会员|微信号|领取人)$`)
	headingNoise = regexp.MustCompile(`[\pZ_:*-]|\(.*\)`)
)

// plainHeading spells "User ID (required)" as "userid".
func plainHeading(text string) string {
	return headingNoise.ReplaceAllString(strings.ToLower(width.Fold.String(unquote(text))), "")
}

func isHeading(text string) bool {
	name := plainHeading(text)
	return common.MatchString(name) || naming[Users].MatchString(name)
}

// findHeader returns the index of the header row, or -1, and the columns that it names as the wanted one.
func findHeader(rows []row, kind Kind) (index int, named []int) {
	index = -1
	for i, r := range rows[:min(len(rows), maxTitleRows)] {
		// In a plain list, someone who is called "user" must not make titles of the ids above.
		isEntry := func(above row) bool {
			return len(above.filled()) >= len(r.filled()) && plainID.MatchString(above.at(above.filled()[0]).text)
		}
		if slices.ContainsFunc(rows[:i], isEntry) {
			continue
		}
		named = r.matching(func(text string) bool { return naming[kind].MatchString(plainHeading(text)) })
		if len(named) > 0 {
			return i, named
		}
		// Beside a number, or with nothing below it, "user" is more likely someone's id.
		couldBeHeader := i < len(rows)-1 && len(r.matching(allDigits.MatchString)) == 0
		if index < 0 && couldBeHeader && kind == Users && len(r.matching(isHeading)) > 0 {
			index = i
		}
	}
	return index, nil
}
