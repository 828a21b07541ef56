package main

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestZstdWindowUnderARealCap(t *testing.T) {
	const rows = 1 << 20
	var packed bytes.Buffer
	w, err := zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
	check(t, err)
	for range 32 {
		_, err = w.Write([]byte(strings.Repeat("a;1\n", rows)))
		check(t, err)
	}
	check(t, w.Close())

	// The header's sixth byte is the window, which may be larger than the data needs.
	const windowAt, windowOf128MiB = 5, (27 - 10) << 3
	packed.Bytes()[windowAt] = windowOf128MiB
	script := `echo $$ > "$0/cgroup.procs" && exec rowfold`
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script, capMemory(t, 128<<20))
	cmd.Stdin = &packed
	said, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(said, []byte("needs 128 MiB to unpack")) || !bytes.Contains(said, []byte("--memory")) {
		t.Errorf("it ended with %v, and said %.500q", err, said)
	}
}
