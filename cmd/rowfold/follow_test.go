package main

import (
	"bufio"
	"cmp"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestSignalEndsFollowWithTheResult(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		command := exec.Command("rowfold", "--follow", "--every", "10ms", "--stat", "sum(v)")
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		in, errIn := command.StdinPipe()
		out, errOut := command.StdoutPipe()
		if err := cmp.Or(errIn, errOut, command.Start()); err != nil {
			t.Fatal(err)
		}
		printed := bufio.NewReader(out)
		_, err := io.WriteString(in, "k=a v=3\nk=a v=4\nk=a v=5")
		for line := ""; err == nil && line != "7\n"; {
			line, err = printed.ReadString('\n')
		}
		// As timeout(1) does it.
		err = cmp.Or(err, syscall.Kill(command.Process.Pid, signal), syscall.Kill(-command.Process.Pid, signal))
		rest, errRead := io.ReadAll(printed)
		if err := cmp.Or(err, errRead, command.Wait()); err != nil || !strings.HasSuffix(string(rest), "sum(v)\n7\n") {
			t.Errorf("after %v: got %v and %q", signal, err, rest)
		}
	}
}
