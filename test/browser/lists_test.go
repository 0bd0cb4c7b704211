package browser

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/xuri/excelize/v2"

	"hongbao/client"
	"hongbao/internal/testenv"
)

func (o *office) paste(text string) {
	o.t.Helper()
	o.Type("[name=pasted]", text)
	o.Click("form .primary")
}

func (o *office) uploadColumn(cells ...any) {
	o.t.Helper()
	book := excelize.NewFile()
	defer book.Close()
	testenv.Require(o.t, book.SetSheetCol("Sheet1", "A1", &cells))
	o.uploadBook(book)
}

func (o *office) uploadBook(book *excelize.File) {
	o.t.Helper()
	file, err := book.WriteToBuffer()
	testenv.Require(o.t, err)
	o.upload("黑名单.xlsx", file.Bytes())
}

func (o *office) upload(name string, data []byte) {
	o.t.Helper()
	path := filepath.Join(o.t.TempDir(), name)
	testenv.Require(o.t, os.WriteFile(path, data, 0o600))
	o.Wait("[name=pasted]")
	var input struct {
		Result struct {
			ID string `json:"objectId"`
		} `json:"result"`
	}
	o.Call("Runtime.evaluate", map[string]any{"expression": `document.querySelector("[type=file]")`}, &input)
	o.Call("DOM.setFileInputFiles", map[string]any{"objectId": input.Result.ID, "files": []string{path}}, nil)
}

func (o *office) wantBlocked(users ...string) {
	o.t.Helper()
	if got := o.saved().DenyUsers; !slices.Equal(got, users) {
		o.t.Errorf("the list is %q, want %q", got, users)
	}
}

func TestConsoleShowsWhatItReadOfAListBeforeItSaves(t *testing.T) {
	inOffice(t, func(o *office) {
		const longID = "15947634569000323"
		o.visit("lists")
		o.Wait("[name=import]")
		o.screens("lists-empty")
		o.Click("[name=import]")
		o.Wait("[name=pasted]")
		o.screens("lists-paste")

		o.uploadColumn("用户ID", "u1001", 15947634569000323)
		o.WaitText(".notice.bad", o.say("Line 3", "第 3 行"))
		o.screens("lists-mangled")
		o.Click("[name=back]")
		o.uploadColumn("春节黑名单", "用户ID", longID, 1002, "u1001", "u1001", "合计 4 人")
		o.WaitText(".preview .entries", longID)
		o.WaitText(".preview .notes", "春节黑名单")
		o.WaitText(".notice.warn", "合计 4 人")
		o.screens("lists-preview")
		o.wantBlocked()
		o.Click("[name=leave-out]")
		o.WaitText("[name=add]", "3")
		o.Click("[name=add]")
		o.Wait("[name=search]")
		o.wantBlocked("1002", longID, "u1001")
		o.screens("lists")

		o.Click("[name=import]")
		o.paste("1\tbob\n2\t" + markup)
		o.Wait("[name=column]")
		o.screens("lists-ambiguous")
		o.choose("[name=column]", "2")
		o.WaitText(".preview .entries", markup)
		o.Click("[name=replace]")
		o.Click("[name=confirm]")
		o.Wait("[name=search]")
		o.WaitText(".entries", markup)
		o.wantBlocked(markup, "bob")

		o.Click(".entries button")
		o.WaitText("dialog", markup)
		o.Click("[name=confirm]")
		o.Until(`document.querySelectorAll(".entries li").length === 1`)
		o.wantBlocked("bob")

		o.Click("[name=deny_addresses]")
		o.Wait(".empty [name=import]")
		o.Click("[name=import]")
		o.paste("203.0.113.7，2001:db8::/32")
		o.Click("[name=add]")
		o.Wait("[name=search]")
		if got := o.saved().DenyAddresses; !slices.Equal(got, []string{"2001:db8::/32", "203.0.113.7"}) {
			o.t.Errorf("the addresses are %q", got)
		}
	})
}

func TestConsoleAsksWhichSheetColumnAndEncodingToRead(t *testing.T) {
	inOffice(t, func(o *office) {
		book := excelize.NewFile()
		defer book.Close()
		_, err := book.NewSheet("正式员工")
		testenv.Require(o.t, errors.Join(err,
			book.SetSheetCol("Sheet1", "A1", &[]string{"姓名", "赵六"}),
			book.SetSheetRow("正式员工", "A1", &[]string{"ID", "工号", "姓名"}),
			book.SetSheetRow("正式员工", "A2", &[]any{1, `="007"`, "张三"}),
			book.SetSheetRow("正式员工", "A3", &[]any{2, "A08", "李四"})))
		o.visit("lists")
		o.Click("[name=import]")
		o.uploadBook(book)
		o.WaitText(".notice.warn", o.say("several sheets", "多个工作表"))
		o.screens("lists-sheet")
		o.choose("[name=sheet]", "2")
		o.WaitText(".notice.warn", o.say("several columns", "多列"))
		o.screens("lists-column")
		o.choose("[name=column]", "2")
		o.WaitText(".preview .entries", "A08")
		o.screens("lists-picked")
		o.Click("[name=add]")
		o.Wait("[name=search]")
		o.wantBlocked("007", "A08")

		o.Click("[name=import]")
		o.upload("名单.csv", []byte("\xd6\xa3\xce\xb0\r\n")) // 郑伟 in GBK, which is valid UTF-8 too
		o.WaitText(".notice.warn", o.say("encoding", "编码"))
		o.screens("lists-encoding")
		o.choose("[name=encoding]", "gb18030")
		o.Click("[name=add]")
		o.Wait("[name=search]")
		o.wantBlocked("007", "A08", "郑伟")
	})
}

func TestConsoleReadsRecipientsAsItReadsAList(t *testing.T) {
	inOffice(t, func(o *office) {
		o.fund(new("campaigns"), 10_000)
		o.visit("packets/new")
		payFor := func(users ...string) {
			o.t.Helper()
			o.fill("amount-0", "1", "count-0", "2")
			o.Click(submitButton)
			o.Click(confirmButton)
			o.Click(named("another"))
			latest, err := o.Packets(o.t.Context(), client.Filter{}, client.Page{})
			testenv.Require(o.t, err)
			for _, user := range append([]string{"stranger"}, users...) {
				result, err := o.Grab(o.t.Context(), client.GrabRequest{PacketID: latest.Items[0].ID, UserID: user})
				if won := result.Outcome == client.Won; won != slices.Contains(users, user) {
					o.t.Fatalf("%s got %+v, %v from a packet for %q", user, result, err, users)
				}
			}
		}
		o.fill("recipients", "alice, bob")
		payFor("alice", "bob")
		o.fill("recipients", "10001，10002")
		payFor("10001", "10002")

		// What cannot be read must not become a packet for everybody.
		for typed, message := range map[string]string{"，": o.say("nothing", "没有读到"), "1.59E+16": "1.59E+16"} {
			o.fill("amount-0", "1", "count-0", "2", "recipients", typed)
			o.Click(submitButton)
			o.WaitText(".field-error", message)
			o.Until(`document.activeElement.name === "recipients"`)
			if o.Count("dialog") > 0 {
				o.t.Fatalf("%s was taken for recipients", typed)
			}
		}
		o.fill("recipients", "工号\t姓名\nA07\t张三\nA08\t李四")
		o.choose("[name=column]", "1")
		o.WaitText(".entries", "A08")
		o.screens("packet-form-recipients")
		payFor("A07", "A08")
	})
}
