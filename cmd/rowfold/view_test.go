package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

func TestTheViewFitsWideKeysAndIsRedrawnAfterAStop(t *testing.T) {
	const height = 24
	screen, terminal, err := pty.Open()
	check(t, err)
	defer screen.Close()
	check(t, pty.Setsize(terminal, &pty.Winsize{Rows: height, Cols: 40}))
	command := exec.CommandContext(t.Context(), "rowfold", "--follow", "--by", "k")
	command.Stdout, command.Env = terminal, append(os.Environ(), "TERM=xterm", "NO_COLOR=1")
	in, err := command.StdinPipe()
	check(t, cmp.Or(err, command.Start(), terminal.Close()))
	var lines strings.Builder
	for n := range 50 {
		fmt.Fprintf(&lines, "k=key%02d%s v=1\n", n, strings.Repeat("x", 100))
	}
	_, err = io.WriteString(in, lines.String())
	check(t, err)

	drawn := bufio.NewReader(screen)
	awaitFrame := func() (frame string) {
		for !strings.Contains(frame, "50 rows read") {
			frame, err = drawn.ReadString('.') // the first that ends a sentence of the status line
			check(t, err)
		}
		return frame
	}
	if frame := awaitFrame(); !strings.Contains(frame, "key03") || strings.Count(frame, "\n") >= height {
		t.Errorf("the frame is %q", frame)
	}
	check(t, command.Process.Signal(syscall.SIGCONT))
	if frame := awaitFrame(); !strings.Contains(frame, "key03") {
		t.Errorf("after a stop, the frame is %q", frame)
	}
	check(t, in.Close())
	_, _ = io.Copy(io.Discard, drawn) // a terminal ends with an error
	check(t, command.Wait())
}
