package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// patience is how long a run may take without a progress bar.
const patience = 400 * time.Millisecond

type progressBar struct {
	display *mpb.Progress
	bar     *mpb.Bar
}

// Progress returns a function to tell how many bytes are done, or nil if no bar
// is to be shown. A total below zero is unknown. Call EndProgress afterwards.
func (c *Console) Progress() func(done, total int64) {
	if c.Quiet || !IsTerminal(os.Stderr) {
		return nil
	}
	start := time.Now()
	return func(done, total int64) {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.bar == nil {
			if time.Since(start) < patience {
				return
			}
			c.bar = newProgressBar(start, total >= 0)
		}
		c.bar.bar.SetTotal(max(total, done), false)
		c.bar.bar.SetCurrent(done)
	}
}

func newProgressBar(start time.Time, sized bool) *progressBar {
	status := func(s decor.Statistics) string {
		rate := float64(s.Current) / time.Since(start).Seconds()
		text := fmt.Sprintf(" %s at %s/s", humanize.Bytes(uint64(s.Current)), humanize.Bytes(uint64(rate)))
		if sized && rate > 0 {
			left := time.Duration(float64(s.Total-s.Current) / rate * float64(time.Second))
			text += fmt.Sprintf(", %s left", left.Round(time.Second))
		}
		return text
	}
	display := mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(32))
	if !sized {
		return &progressBar{display, display.New(0, mpb.SpinnerStyle(), mpb.BarWidth(1), mpb.AppendDecorators(decor.Any(status)))}
	}
	style := mpb.BarStyle().Lbound("").Filler("━").Tip("━").Padding("·").Rbound("")
	return &progressBar{display, display.New(0, style, mpb.AppendDecorators(decor.Percentage(decor.WC{W: 5}), decor.Any(status)))}
}

// EndProgress clears the progress bar away, if there is one.
func (c *Console) EndProgress() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.bar != nil {
		c.bar.bar.Abort(true)
		c.bar.display.Wait()
		c.bar = nil
	}
}
