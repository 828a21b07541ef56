package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// shell runs a script, and returns a digest of what it printed, what it said and its status.
func shell(t *testing.T, dir, script string) (digest []byte, said string, status int) {
	t.Helper()
	printed, messages := sha256.New(), new(strings.Builder)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, printed, messages
	_ = cmd.Run() // the status tells
	return printed.Sum(nil), messages.String(), cmd.ProcessState.ExitCode()
}

func writeUsers(t *testing.T, path string, rows int) {
	text := []byte("key,n\n")
	for n := range rows {
		text = fmt.Appendf(text, "user-%d,%d\n", n*7919%rows, n)
	}
	check(t, os.WriteFile(path, text, 0o600))
}

// Each command either prints what it prints with no cap, or is refused with the limit and advice.
func TestRealMemoryCap(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); testing.Short() || slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("it is slow, and the race detector's memory is in no budget")
	}
	dir := t.TempDir()
	writeUsers(t, filepath.Join(dir, "users.csv"), 3_000_000)
	writeUsers(t, filepath.Join(dir, "few.csv"), 20_000)
	row := func(letter string) string { return strings.Repeat(letter, 30_000_000) + ",1\n" }
	long := "key,n\n" + row("a") + row("b") + row("c")
	for name, text := range map[string]string{
		"long.csv": long,
		"late.csv": "key,n\n" + strings.Repeat("short,1\n", 20_000) + long[len("key,n\n"):],
		"amid.csv": "key,n\n" + strings.Repeat("short,1\n", 20_000) + long[len("key,n\n"):] + strings.Repeat("short,1\n", 20_000),
		"days.csv": "t,n\n2026-01-01T00:00:00Z,1\n2026-04-01T00:00:00Z,2\n",
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	stddevs := []string{"count"}
	for i := range 100 {
		stddevs = append(stddevs, fmt.Sprintf("stddev(n+%d)", i))
	}
	for name, c := range map[string]struct{ command, refusal string }{
		"every group":     {command: "rowfold -j 32 -b key -s 'count,sum(n),median(n)' users.csv"},
		"one large group": {command: "rowfold -s 'distinct(key),p99(n)' < users.csv"},
		"a large range":   {command: "rowfold -b key --top 3 --range-size 1GiB users.csv"},
		"saved results":   {command: "rowfold -b key --top 1 --save all.rf users.csv && rowfold merge --total all.rf"},
		"many buckets":    {command: `rowfold -b "bucket(t,'1s')" --fill days.csv`},
		"many statistics": {command: "rowfold -b key -s '" + strings.Join(stddevs, ",") + "' --top 5 few.csv"},
		"long keys":       {"rowfold -b key long.csv", "limit of 75 MiB"},
		"long keys later": {"rowfold -b key late.csv", "limit of 75 MiB"},
		"long keys amid":  {"rowfold -b key amid.csv", "limit of 75 MiB"},
		"long keys piped": {"cat late.csv | rowfold -b key", "limit of 75 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			command := strings.Replace(c.command, "rowfold", "rowfold --fail-fast", 1)
			got, said, status := shell(t, dir, fmt.Sprintf("echo $$ > '%s/cgroup.procs' && %s", capMemory(t, 100<<20), command))
			if c.refusal != "" {
				if status != 1 || !strings.Contains(said, c.refusal) || !strings.Contains(said, "--memory") {
					t.Errorf("it ended with %d, and said %.500q", status, said)
				}
			} else if want, _, _ := shell(t, dir, command); status != 0 || !bytes.Equal(got, want) {
				t.Errorf("it printed something else, ended with %d, and said %.500q", status, said)
			}
		})
	}
}

// A limit on the size of files stands in for a full disk.
func TestSpillingIsReportedAndMayFail(t *testing.T) {
	dir := t.TempDir()
	writeUsers(t, filepath.Join(dir, "users.csv"), 300_000)
	const command = "rowfold -v --memory 8MiB --temp-dir spills -b key users.csv"
	if _, said, status := shell(t, dir, command); status != 2 || !strings.Contains(said, "--temp-dir") {
		t.Errorf("with no such directory, it ended with %d and said %q", status, said)
	}
	if _, said, status := shell(t, dir, "mkdir spills && "+command); status != 0 || !strings.Contains(said, "MB spilled to disk") {
		t.Errorf("it ended with %d and said %q", status, said)
	}
	nothing := sha256.Sum256(nil)
	printed, said, status := shell(t, dir, "ulimit -f 2048; "+command)
	if status != 1 || !bytes.Equal(printed, nothing[:]) || !strings.Contains(said, "cannot spill to spills: file too large; give --temp-dir") {
		t.Errorf("with too little room, it ended with %d and said %q", status, said)
	}
	check(t, os.Remove(filepath.Join(dir, "spills")))
}
