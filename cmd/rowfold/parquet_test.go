package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestParquetIsRefusedOnATerminal(t *testing.T) {
	if said := onTerminal(t, t.TempDir(), "rowfold -o parquet absent.csv; echo status $?"); !strings.Contains(said, "status 2") || !strings.Contains(said, "> result.parquet") {
		t.Errorf("it said %q", said)
	}
}

func TestParquetIsTheSameHoweverTheInputIsCut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.csv")
	text := []byte("key,n\n")
	for i := range 30_000 {
		text = fmt.Appendf(text, "k%d,%d.%d\n", i%9000, i, i%1000)
	}
	check(t, os.WriteFile(path, text, 0o600))
	var files [2][]byte
	for i, flags := range []string{"--workers 1", "--workers 3 --range-size 9KiB"} {
		args := append(strings.Fields(flags), "--by", "key", "--stat", "count,sum(n),mean(n),median(n)", "-o", "parquet", path)
		var err error
		files[i], err = exec.CommandContext(t.Context(), "rowfold", args...).Output()
		check(t, err)
	}
	if !bytes.HasPrefix(files[0], []byte("PAR1")) || !bytes.Equal(files[0], files[1]) {
		t.Errorf("the files have %d and %d bytes, and start %.8q", len(files[0]), len(files[1]), files[0])
	}
}
