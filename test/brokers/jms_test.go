package brokers

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"hongbao/internal/testenv"
	"hongbao/test/harness"
)

func TestJMSConsumerGetsATextMessageWithItsEmoji(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("javac"); err != nil {
		testenv.Require(t, fmt.Errorf("a JDK %w: run scripts/test", testenv.ErrNotInstalled))
	}
	active := testenv.NewActiveMQ(t)
	p := sendGreeting(t, harness.Embedded.New(t).Serve(t, "--activemq-url", active.URL()+"/payouts"))

	output, err := exec.CommandContext(t.Context(), "java", "-cp", active.ClassPath(), "testdata/Consume.java", active.OpenWireURL(), "payouts").CombinedOutput()

	if want := "packet.created " + p.ID + "-created " + greeting + " 9223372036854775807\n"; err != nil || !strings.Contains(string(output), want) {
		t.Errorf("got %v:\n%s\nwant %s", err, output, want)
	}
}
