package cli

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"
)

const (
	// progressDelay is how long a run may take without a progress bar.
	progressDelay    = 400 * time.Millisecond
	progressInterval = 100 * time.Millisecond

	clearLine = "\r\x1b[K"
)

// Progress returns a function to tell how many bytes are done, or nil if no bar
// is to be shown. A total below zero is unknown. Call EndProgress afterwards.
func (c *Console) Progress() func(done, total int64) {
	if c.Quiet || !IsTerminal(os.Stderr) {
		return nil
	}
	start := time.Now()
	due := progressDelay
	return func(done, total int64) {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		elapsed := time.Since(start)
		if elapsed < due || c.midLine {
			return
		}
		due = elapsed + progressInterval
		line := []rune(progressLine(done, total, elapsed))
		if width, _, _ := term.GetSize(int(os.Stderr.Fd())); width > 0 { // a line that wraps could not be cleared
			line = line[:min(len(line), width-1)]
		}
		c.barShown = true
		fmt.Fprint(os.Stderr, clearLine+string(line))
	}
}

func progressLine(done, total int64, elapsed time.Duration) string {
	const barWidth = 32
	rate := float64(done) / elapsed.Seconds()
	status := fmt.Sprintf("%s at %s/s", humanize.Bytes(uint64(done)), humanize.Bytes(uint64(rate)))
	if total <= 0 || done == 0 {
		return status
	}
	part := min(float64(done)/float64(total), 1)
	filled := int(part * barWidth)
	left := time.Duration(float64(elapsed) * (1/part - 1))
	return fmt.Sprintf("%s%s %3.0f%% %s, %s left",
		strings.Repeat("━", filled), strings.Repeat("·", barWidth-filled), 100*part, status, left.Round(time.Second))
}

// EndProgress clears away any progress bar or View.
func (c *Console) EndProgress() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.clearProgress()
	c.clearView()
}

func (c *Console) clearProgress() {
	if c.barShown {
		c.barShown = false
		fmt.Fprint(os.Stderr, clearLine)
	}
}
