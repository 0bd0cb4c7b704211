package load

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const redrawInterval = 200 * time.Millisecond

// progress shows the present stage on a terminal, and nothing anywhere else.
type progress struct {
	terminal *os.File
	duration time.Duration
	end      func() // clears the bar, if there is one
}

func newProgress(w io.Writer, duration time.Duration) *progress {
	p := &progress{duration: duration, end: func() {}}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.terminal = file
	}
	return p
}

func (p *progress) begin(stage Stage) {
	if p.terminal == nil {
		return
	}
	p.end()
	stop, stopped := make(chan struct{}), make(chan struct{})
	p.end = func() {
		close(stop)
		<-stopped
	}
	go func() {
		defer close(stopped)
		p.draw(stage, stop)
	}()
}

func (p *progress) draw(stage Stage, stop <-chan struct{}) {
	totalMS := int64(-1) // A spinner: only the timed part has a known length.
	if stage == Grabbing {
		totalMS = p.duration.Milliseconds() + 1
	}
	bar := progressbar.NewOptions64(totalMS,
		progressbar.OptionSetWriter(p.terminal),
		progressbar.OptionSetDescription(string(stage)),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionClearOnFinish(),
	)
	for began := time.Now(); ; {
		select {
		case <-time.After(redrawInterval):
			_ = bar.Set64(min(time.Since(began), p.duration).Milliseconds())
		case <-stop:
			_ = bar.Finish()
			return
		}
	}
}
