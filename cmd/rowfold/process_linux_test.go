package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// startStuck starts a run in dir, feeds it until a worker has been started, and then
// leaves it waiting for more.
func startStuck(t *testing.T, dir string, command ...string) (cmd *exec.Cmd, stdin io.Closer, workers []string) {
	cmd = exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, new(bytes.Buffer), new(bytes.Buffer)
	input, err := cmd.StdinPipe()
	check(t, errors.Join(err, cmd.Start()))
	for len(workers) == 0 {
		_, err = io.WriteString(input, strings.Repeat("Oslo;1.5\n", 200_000)) // more than a pipe holds
		check(t, err)
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", cmd.Process.Pid))
		if len(lists) == 0 {
			t.Skip("this kernel does not list a process's children")
		}
		for _, name := range lists {
			list, _ := os.ReadFile(name) // its thread may just have ended
			workers = append(workers, strings.Fields(string(list))...)
		}
	}
	return cmd, input, workers
}

func TestSignalsLeaveNothingBehind(t *testing.T) {
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		t.Run(s.String(), func(t *testing.T) {
			if s == syscall.SIGHUP && signal.Ignored(s) {
				t.Skip("the tests are running under nohup")
			}
			dir := t.TempDir()
			check(t, os.WriteFile(filepath.Join(dir, "old.rf"), []byte("as it was"), 0o600))
			cmd, _, workers := startStuck(t, dir, "rowfold", "--force", "--save=old.rf", "--report=new.html", "--rejects=bad.txt")
			check(t, cmd.Process.Signal(s))
			err := cmd.Wait()

			if old, _ := os.ReadFile(filepath.Join(dir, "old.rf")); string(old) != "as it was" {
				t.Errorf("the old file now holds %q", old)
			}
			if said := fmt.Sprint(cmd.Stdout, cmd.Stderr); strings.TrimSpace(said) != "" {
				t.Errorf("it printed %q", said)
			}
			if left, _ := os.ReadDir(dir); len(left) != 1 && hasUnnamedFiles(dir) || s != syscall.SIGKILL && cmd.ProcessState.ExitCode() != 128+int(s) {
				t.Errorf("it ended with %v, and left %v", err, left)
			}
			for deadline := time.Now().Add(30 * time.Second); slices.ContainsFunc(workers, isRunning); time.Sleep(time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("a worker outlived its parent")
				}
			}
		})
	}
}

func hasUnnamedFiles(dir string) bool {
	f, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, 0o600)
	return err == nil && f.Close() == nil
}

func isRunning(pid string) bool {
	status, err := os.ReadFile("/proc/" + pid + "/status")
	return err == nil && !bytes.Contains(status, []byte("\nState:\tZ"))
}

func TestHangupUnderNohup(t *testing.T) {
	cmd, stdin, _ := startStuck(t, t.TempDir(), "nohup", "rowfold")
	check(t, errors.Join(cmd.Process.Signal(syscall.SIGHUP), stdin.Close(), cmd.Wait()))
	if got := fmt.Sprint(cmd.Stdout); got != "{Oslo=1.5/1.5/1.5}\n" {
		t.Errorf("got %q", got)
	}
}

func TestPolicies(t *testing.T) {
	const failed = `rowfold: (<stdin>, bytes \d+ to \d+|the groups of a worker) failed` // it may be stopped between ranges
	for _, c := range []struct {
		flags          string
		status, files  int
		stdout, stderr string
	}{
		{"--retries=100", 0, 1, "{Oslo=1.5/1.5/1.5}\n", `msg=retrying`},
		{"--retries=0", 1, 0, "", failed},
		{"--fail-fast", 1, 0, "", failed},
		{"--retries=0 --keep-going", 3, 0, "{Oslo=1.5/1.5/1.5}\n", `(?s)a.rf is not written.*missing <stdin>, bytes \d+ to \d+.*incomplete\n$`},
	} {
		t.Run(c.flags, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			command := strings.Fields("rowfold -j1 --range-size=64KiB --stall-timeout=2s --save=a.rf " + c.flags)
			cmd, stdin, workers := startStuck(t, dir, command...)
			pid, err := strconv.Atoi(workers[0])
			check(t, err)
			check(t, syscall.Kill(pid, syscall.SIGSTOP))
			check(t, stdin.Close()) // the last range is cut only now, so some range stalls
			err = cmd.Wait()

			left, _ := os.ReadDir(dir)
			if cmd.ProcessState.ExitCode() != c.status || len(left) != c.files ||
				fmt.Sprint(cmd.Stdout) != c.stdout || !regexp.MustCompile(c.stderr).MatchString(fmt.Sprint(cmd.Stderr)) {
				t.Errorf("it ended with %v, left %v, and printed\n%s%s", err, left, cmd.Stdout, cmd.Stderr)
			}
		})
	}
}

// capMemory makes a cgroup within this process's own, or skips the test.
func capMemory(t *testing.T, limit int) (dir string) {
	own, err := os.ReadFile("/proc/self/cgroup")
	check(t, err)
	dir, limitFile := "/sys/fs/cgroup", "memory.max"
	if v1 := regexp.MustCompile(`:memory:(.*)`).FindSubmatch(own); v1 != nil {
		dir, limitFile = dir+"/memory"+string(v1[1]), "memory.limit_in_bytes"
	} else {
		dir += strings.TrimSpace(strings.TrimPrefix(string(own), "0::"))
	}
	if dir, err = os.MkdirTemp(dir, "rowfold-test"); err != nil { //nolint:usetesting // a cgroup is made by its place
		t.Skip("cannot make a cgroup:", err)
	}
	t.Cleanup(func() { check(t, os.Remove(dir)) })
	if err := os.WriteFile(filepath.Join(dir, limitFile), fmt.Append(nil, limit), 0o600); err != nil {
		t.Skip("cannot cap a cgroup's memory:", err)
	}
	return dir
}
