package idlist_test

import (
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"hongbao/internal/idlist"
	"hongbao/internal/testenv"
)

func savedAs(t *testing.T, charset encoding.Encoding, text string) string {
	t.Helper()
	saved, err := charset.NewEncoder().String(text)
	testenv.Require(t, err)
	return saved
}

func TestChineseExcelsCSVIsRead(t *testing.T) {
	gbk, gb18030 := simplifiedchinese.GBK, simplifiedchinese.GB18030
	checkTexts(t, idlist.Users, idlist.FindColumn, map[string]string{
		savedAs(t, gbk, "姓名,用户ID\r\n张三,007\r\n李四,008\r\n"): "007|008; header@1",
		savedAs(t, gbk, "10001，10002"):                     "10001|10002",
		savedAs(t, gbk, "姓名\r\n张三\r\n李喆\r\n"):              "张三|李喆; header@1; encoding@2",
		savedAs(t, gb18030, "\uFEFF\"𠮷田\"\r\n"):            "𠮷田; encoding@1",
	})
}

func TestAnotherEncodingIsNeverMisreadSilently(t *testing.T) {
	checkTexts(t, idlist.Users, idlist.FindColumn, map[string]string{
		savedAs(t, simplifiedchinese.GBK, "郑伟\r\n谢平\r\n"): "refused which_encoding@1", // valid UTF-8 too
		savedAs(t, simplifiedchinese.GBK, "u1\r\n钱2"):     "refused which_encoding@2",
		savedAs(t, charmap.Windows1252, "ann\nMüller"):    "ann|M黮ler; encoding@2",
		savedAs(t, charmap.Windows1252, "ann\nJosé\n"):    "refused not_text@2",
		savedAs(t, traditionalchinese.Big5, "陳"):          "朝; encoding@1",
		"José\nMüller\n张三":                                "José|Müller|张三",
		"\uFEFFИван":                                      "Иван",
	})
}

func TestAChosenEncodingSettlesTheDoubt(t *testing.T) {
	for name, test := range map[string]struct{ saved, want string }{
		"gb18030":      {savedAs(t, simplifiedchinese.GBK, "郑伟"), "郑伟"},
		"big5":         {savedAs(t, traditionalchinese.Big5, "陳"), "陳"},
		"windows-1252": {savedAs(t, charmap.Windows1252, "José"), "José"},
		"utf-8":        {"Иван", "Иван"},
	} {
		if got := outcomeOf([]byte(test.saved), idlist.Users, idlist.Choice{Encoding: name}); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestTheOperatorPicksAColumnUnlessOneIsNamedAsUserIDs(t *testing.T) {
	const staff = "ID,工号,姓名\n1,A07,张三\n2,A08,李四\n3,A09,王五\n"
	checkTexts(t, idlist.Users, idlist.FindColumn, map[string]string{
		staff:                      "refused ambiguous@1",
		"账号,手机号\nann,13800138000":  "refused ambiguous@1",
		"姓名,王经理\nID,用户ID\n1,ann\n": "ann; title@1; header@2",
	})
	checkTexts(t, idlist.Users, 2, map[string]string{
		staff:                           "A07|A08|A09; header@1",
		"1,ann,user\n2,bob,admin":       "ann|bob",
		"甲组,乙组\n张三,李四":                  "乙组|李四; wordy@1",
		"name,account\nLee, Ann,1001\n": "Ann; header@1; ragged@2",
	})
	checkTexts(t, idlist.Users, 1, map[string]string{
		"2027\n甲组,乙组\n张三,李四":        "2027|甲组|张三; wordy@1; wordy@2",
		"sep=;\n1001;ann\n1002;bob": "1001|1002",
	})
}

func TestACommonHeadingIsNoUser(t *testing.T) {
	for _, heading := range []string{"姓名", "手机号", "手机号码（必填）", "*工号", "员工编号", "姓 名", "Name", "E-mail", "Phone number"} {
		checkTexts(t, idlist.Users, idlist.FindColumn, map[string]string{
			heading + "\n张三\n李四":                   "张三|李四; header@1",
			"春节名单\n\n" + heading + "\n13800138000": "13800138000; title@1; header@3",
		})
	}
}

func TestAnExportsGuardIsNoPartOfTheID(t *testing.T) {
	for _, guarded := range []string{`="007"`, `"=""007"""`, "'007", "`007", "\t007", "007\t", "\"\t007\""} {
		checkTexts(t, idlist.Users, idlist.FindColumn, map[string]string{
			guarded:                          "007",
			"uid,n\n" + guarded + ",1\n":     "007; header@1",
			"n;uid\n1;" + guarded + "\n2;u8": "007|u8; header@1",
		})
		checkTexts(t, idlist.Users, 1, map[string]string{guarded + ",1\n" + guarded + ",2\n": "007; duplicate@2"})
	}
	checkTexts(t, idlist.Users, idlist.FindColumn, map[string]string{
		`"YQ==","Yg=="`:           "YQ==|Yg==",
		"```csv\nann\nbob\n```\n": "ann|bob",
	})
}
