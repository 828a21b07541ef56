package cli

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

// These are the escape sequences of ECMA-48 and the VT100, which every terminal knows.
const (
	cursorUp    = "\x1b[%dA"
	clearBelow  = "\x1b[J"
	clearScreen = "\x1b[H" + clearBelow
	wrapOff     = "\x1b[?7l"
	wrapOn      = "\x1b[?7h"
)

type screenSize struct{ width, height int }

// A frame is what a View has on the terminal. The cursor is on its last line.
type frame struct {
	text string
	size screenSize
}

// home returns what moves the cursor to the start of the frame.
func (f frame) home() string {
	if lines := strings.Count(f.text, "\n"); lines > 0 {
		return fmt.Sprintf("\r"+cursorUp, lines)
	}
	return "\r"
}

// watchForContinue has the view drawn anew after Ctrl-Z and fg, since the shell has written over it.
func (c *Console) watchForContinue() {
	c.continued = make(chan os.Signal, 1)
	signal.Notify(c.continued, syscall.SIGCONT)
}

// checkView forgets a frame that may no longer be above the cursor.
func (c *Console) checkView() {
	select {
	case <-c.continued:
		c.view = frame{}
	default:
	}
}

// drawView draws text over the last frame, in one write so that it does not flicker.
// Lines that are too long are cut off, since wrapped ones could not be counted.
func (c *Console) drawView(text string, size screenSize) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	next := frame{text, size}
	if c.checkView(); next == c.view {
		return nil
	}
	start := c.view.home()
	if size.width < c.view.size.width || size.height < c.view.size.height { // the terminal has moved the lines
		start = clearScreen
	}
	c.view = next
	_, err := os.Stdout.WriteString(start + wrapOff + clearLine + strings.ReplaceAll(text, "\n", "\n"+clearLine) + wrapOn + clearBelow)
	return err
}

// clearView makes way for a message or the final result.
func (c *Console) clearView() {
	if c.checkView(); c.view.text != "" {
		fmt.Fprint(os.Stdout, c.view.home()+clearBelow)
		c.view = frame{}
	}
}
