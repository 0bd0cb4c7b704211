//go:build unix

package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

type block struct{ section, language, text string }

var headingOrBlock = regexp.MustCompile("(?ms)^## ([^\n]+)$|^```(\\w*)\n(.*?)^```$")

// blocksOf lists a page's code blocks, with the heading that each is under.
func blocksOf(t *testing.T, page string) (blocks []block) {
	t.Helper()
	text, err := os.ReadFile(harness.Source(t, page))
	testenv.Require(t, err)
	section := ""
	for _, match := range headingOrBlock.FindAllStringSubmatch(string(text), -1) {
		if match[1] != "" {
			section = match[1]
		} else {
			blocks = append(blocks, block{section, match[2], match[3]})
		}
	}
	return blocks
}

func textsOf(blocks []block, section, language string) (texts []string) {
	for _, b := range blocks {
		if b.section == section && b.language == language {
			texts = append(texts, b.text)
		}
	}
	return texts
}

// saveSnippets writes each Python and Java block to the file that its first line names.
func saveSnippets(t *testing.T, blocks []block, dir string) {
	t.Helper()
	for _, b := range blocks {
		if b.language == "python" || b.language == "java" {
			testenv.Require(t, os.WriteFile(filepath.Join(dir, strings.Fields(b.text)[1]), []byte(b.text), 0o600))
		}
	}
}

// wantShown checks output against what a page shows, in which … stands for anything and white space does not count.
func wantShown(t *testing.T, got string, shown ...string) {
	t.Helper()
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(squeeze(strings.Join(shown, ""))), "…", ".*") + "$"
	if len(shown) == 0 || !regexp.MustCompile(pattern).MatchString(squeeze(got)) {
		t.Errorf("the commands printed\n%s\nand the page shows\n%s", got, strings.Join(shown, ""))
	}
}

// terminal is a reader's machine: a folder, programs, and free ports in place of those that a page names.
type terminal struct {
	t            *testing.T
	dir, address string
	env, swaps   []string
}

func newTerminal(t *testing.T) *terminal {
	t.Helper()
	needPrograms(t, "bash", "curl")
	bin, chat := t.TempDir(), freeAddress(t)
	// go install finds these up to date, which saves linking them again.
	for _, built := range []string{harness.Binary(t), exampleBinary(t, "groupchat"), exampleBinary(t, "claimconsumer")} {
		testenv.Require(t, os.Symlink(built, filepath.Join(bin, filepath.Base(built))))
	}
	term := &terminal{t: t, dir: t.TempDir(), address: freeAddress(t)}
	term.env = environment("GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"), "HONGBAO_LISTEN="+term.address, "CHAT_LISTEN="+chat, "REPOSITORY="+harness.Source(t, "."))
	term.swaps = []string{"127.0.0.1:8888", term.address, "127.0.0.1:8080", chat, "go install", `go -C "$REPOSITORY" install`, `"$(mktemp -d)"`, "."}
	return term
}

var portOnPage = regexp.MustCompile(`(?:127\.0\.0\.1:|localhost:|-P )\d{4}\b`)

// start runs commands in a shell that stops at the first failure. Whatever they leave running ends with the test.
func (term *terminal) start(commands ...string) (shell *testenv.Process, printed func() string) {
	t := term.t
	t.Helper()
	script := strings.NewReplacer(term.swaps...).Replace(strings.Join(commands, ""))
	if address := portOnPage.FindString(script); address != "" {
		t.Fatalf("%s is not a server of this test", address)
	}
	out, err := os.Create(filepath.Join(t.TempDir(), "output"))
	testenv.Require(t, err)
	defer out.Close()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = term.dir, term.env, out, t.Output()
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	shell, err = testenv.Spawn(cmd)
	testenv.Require(t, err)
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails if all have ended
		<-shell.Exited()
	})
	return shell, func() string {
		text, err := os.ReadFile(out.Name())
		testenv.Require(t, err)
		return string(text)
	}
}

func (term *terminal) run(commands ...string) string {
	term.t.Helper()
	shell, printed := term.start(commands...)
	select {
	case <-shell.Exited():
	case <-time.After(2 * testenv.Patience):
		term.t.Fatalf("the commands hang after printing:\n%s", printed())
	}
	if shell.ExitCode() != 0 {
		term.t.Fatalf("the commands exited with %d after printing:\n%s", shell.ExitCode(), printed())
	}
	return printed()
}
