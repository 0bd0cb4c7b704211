package idlist_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"hongbao/internal/idlist"
)

const longID = "15947634569000323"

// outcome words a reading as "items; notes", or as its refusal.
func outcome(data []byte, kind idlist.Kind, column int) string {
	return outcomeOf(data, kind, idlist.Choice{Column: column})
}

func outcomeOf(data []byte, kind idlist.Kind, choice idlist.Choice) string {
	list, err := idlist.Read(data, kind, choice)
	if refusal, ok := errors.AsType[*idlist.RefusalError](err); ok {
		return fmt.Sprintf("refused %s@%d", refusal.Reason, refusal.Line)
	}
	text := strings.Join(list.Items, "|")
	for _, note := range slices.Concat(list.Skipped, list.Doubts) {
		text += fmt.Sprintf("; %s@%d", note.Reason, note.Line)
	}
	return text
}

func checkTexts(t *testing.T, kind idlist.Kind, column int, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := outcome([]byte(text), kind, column); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestUsersAreReadAsPeopleWriteThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("姓名\t用户ID\r\n张三\t007\r\n")
	checkTexts(t, idlist.Users, idlist.FindColumn, map[string]string{
		"ann\nbob\n":                          "ann|bob",
		"\uFEFFann\r\n\r\n \u200bbob\u3000\r": "ann|bob",
		"ann, bob；cy，张三、e;f\tg":               "ann|bob|cy|张三|e|f|g",
		`"ann", "b""b",'cy',“di”`:             `ann|b"b|cy|di`,
		"ann,\nbob,\nann,\n":                  "ann|bob; duplicate@3",
		utf16:                                 "007; header@1",
		"春节名单\n\nid,User ID,note\n1,ann,\"a,\nb\"\n2,,x\n,,\n3,bob,": "ann|bob; title@1; header@3; empty_cell@6",
		"amount;user_id\n1,50;ann\n2,50;bob":                         "ann|bob; header@1",
		"type,user_id\r\nclaim,'" + longID + "\r\nclaim,'1E+5\r\n":   longID + "|1E+5; header@1",
	})
}

func TestWhatLooksWrongIsKeptAndPointedOut(t *testing.T) {
	checkTexts(t, idlist.Users, idlist.FindColumn, map[string]string{
		"ann\nuser\nbob":                "ann|user|bob; wordy@2",
		"Winners of 2027\nann":          "Winners of 2027|ann; wordy@1",
		"customer\n1001\n1002":          "customer|1001|1002; wordy@1",
		"1001.0\n\"1,002\"":             "1001.0|1,002; formatted@1; formatted@2",
		"15947634569000300\nann":        "15947634569000300|ann; rounded@1",
		"15947634569000300\n" + longID:  "15947634569000300|" + longID,
		"user_id,n\nann,1\nbob,2\n合计,3": "ann|bob|合计; header@1; wordy@4",
	})
}

func TestWhatWouldBeAGuessIsRefusedWithItsLine(t *testing.T) {
	checkTexts(t, idlist.Users, idlist.FindColumn, map[string]string{
		"ann\n\n1.59476E+16":               "refused mangled@3",
		"ann\n1001,bob\n1002,cy":           "refused ambiguous@2",
		"uid,openid\n1,o1":                 "refused ambiguous@1",
		"name,user_id\nLee, Ann,1001":      "refused ragged@2",
		"ann\n\"bob\ncy":                   "refused bad_quote@2",
		"ann\n" + strings.Repeat("x", 129): "refused bad_user@2",
		"\uFEFFa\xff":                      "refused not_text@1",
		"a\x00n\x00":                       "refused not_text@1",
		"\xD0\xCF\x11\xE0":                 "refused not_xlsx@0",
		"PK\x03\x04":                       "refused not_xlsx@0",
		"name,user_id\n":                   "refused empty@0",
		" \n,\n":                           "refused empty@0",
	})
}

func TestAChosenColumnSettlesAnAmbiguity(t *testing.T) {
	checkTexts(t, idlist.Users, 2, map[string]string{"1001,ann\n1002,bob": "ann|bob", "uid,openid\n1,o1": "o1; header@1"})
	checkTexts(t, idlist.Users, idlist.AllColumns, map[string]string{"ann,bob\ncy，di;e": "ann|bob|cy|di|e"})
}

func TestAddressesAreFoundByTheirForm(t *testing.T) {
	checkTexts(t, idlist.Addresses, idlist.FindColumn, map[string]string{
		"203.0.113.7, 2001:db8::/32\n１９２.０.２.１":   "203.0.113.7|2001:db8::/32|192.0.2.1",
		"Offices\nsite,net\nParis,203.0.113.0/24": "203.0.113.0/24; title@1; header@2",
		"203.0.113.256\n203.0.113.7":              "refused bad_address@1",
		"IP\n203.0.113.7\nlocalhost":              "refused bad_address@3",
		"from,to\n203.0.113.1,203.0.113.9":        "refused ambiguous@1",
	})
}

// workbook has a header in A1, and whatever fill adds.
func workbook(t *testing.T, fill func(book *excelize.File, format func(cell, code string) error) error) []byte {
	t.Helper()
	book := excelize.NewFile()
	defer book.Close()
	err := errors.Join(book.SetCellStr("Sheet1", "A1", "用户ID"), fill(book, func(cell, code string) error {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		return errors.Join(err, book.SetCellStyle("Sheet1", cell, cell, style))
	}))
	var file bytes.Buffer
	if err = errors.Join(err, book.Write(&file)); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestACellIsReadOnlyIfTheSpreadsheetKeptIt(t *testing.T) {
	for _, test := range []struct {
		value        any
		format, want string
	}{
		{longID, "General", longID + "; header@1"},
		{"007", "0.00", "007; header@1"},
		{123456789012345, "General", "123456789012345; header@1"},
		{13800138000, "0.00E+00", "13800138000; header@1"},
		{1001, "#,##0", "1001; header@1"},
		{7, "000", "007; header@1"},
		{15947634569000323, "General", "refused mangled@3"},
		{15947634569000300, "0", "refused mangled@3"},
		{1.59476e16, "General", "refused mangled@3"},
		{46000, "yyyy-mm-dd", "refused mangled@3"},
	} {
		data := workbook(t, func(book *excelize.File, format func(cell, code string) error) error {
			return errors.Join(book.SetCellValue("Sheet1", "A3", test.value), format("A3", test.format))
		})
		if got := outcome(data, idlist.Users, idlist.FindColumn); got != test.want {
			t.Errorf("%v as %s: got %q, want %q", test.value, test.format, got, test.want)
		}
	}
}

func TestHiddenRowsAndOtherSheetsAreNoted(t *testing.T) {
	data := workbook(t, func(book *excelize.File, _ func(cell, code string) error) error {
		_, err := book.NewSheet("More")
		return errors.Join(err, book.SetCellStr("More", "A1", "cy"),
			book.SetSheetCol("Sheet1", "A2", &[]string{"ann", "bob", "di"}), book.SetRowVisible("Sheet1", 3, false))
	})
	if got, want := outcome(data, idlist.Users, idlist.FindColumn), "ann|bob|di; other_sheet@0; header@1; hidden@3"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACoverSheetIsPassedOver(t *testing.T) {
	data := workbook(t, func(book *excelize.File, _ func(cell, code string) error) error {
		_, err := book.NewSheet("Data")
		return errors.Join(err, book.SetCellStr("Sheet1", "A1", "Exported today"), book.SetSheetCol("Data", "A1", &[]string{"uid", "ann"}))
	})
	if got, want := outcome(data, idlist.Users, idlist.FindColumn), "ann; other_sheet@0; header@1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheOperatorPicksAmongSheetsThatAreAlike(t *testing.T) {
	data := workbook(t, func(book *excelize.File, _ func(cell, code string) error) error {
		_, err := book.NewSheet("More")
		return errors.Join(err,
			book.SetCellStr("Sheet1", "A2", "ann"), book.SetSheetCol("More", "A1", &[]string{"uid", "bob"}))
	})
	for sheet, want := range []string{
		"refused which_sheet@0", "ann; other_sheet@0; header@1", "bob; other_sheet@0; header@1", "refused empty@0",
	} {
		if got := outcomeOf(data, idlist.Users, idlist.Choice{Sheet: sheet}); got != want {
			t.Errorf("sheet %d: got %q, want %q", sheet, got, want)
		}
	}
}

func TestUnzippingIsBounded(t *testing.T) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, _ := archive.Create("xl/worksheets/sheet1.xml")
	_, err := part.Write(make([]byte, 33<<20))
	if err = errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	if got := outcome(file.Bytes(), idlist.Users, idlist.FindColumn); got != "refused too_large@0" {
		t.Error(got)
	}
}

func TestListIsRefusedIfTheMemoryIsTooSmallForIt(t *testing.T) {
	const cells = 200_000
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, _ := archive.Create("xl/styles.xml")
	_, err := part.Write(bytes.Repeat([]byte("<xf/>"), cells))
	if err = errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	for _, data := range [][]byte{file.Bytes(), append(bytes.Repeat([]byte(",\n"), cells/2), "ann"...)} {
		roomy := outcome(data, idlist.Users, idlist.FindColumn)
		before := debug.SetMemoryLimit(100 << 20)
		tight := outcome(data, idlist.Users, idlist.FindColumn)
		debug.SetMemoryLimit(before)
		if roomy == tight || tight != "refused too_large@0" {
			t.Errorf("got %q, and %q in 100 MB", roomy, tight)
		}
	}
}
