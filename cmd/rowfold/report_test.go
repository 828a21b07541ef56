package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestReportCountsAsVerboseDoes(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "m.txt"), []byte(strings.Repeat("Nuuk;-4.0\n", 3000)), 0o600))
	cmd := exec.CommandContext(t.Context(), "rowfold", "-v", "--range-size", "1KiB", "--chaos", "0.2", "--retries", "50", "--report", "run.html", "m.txt")
	cmd.Dir = dir
	said, err := cmd.CombinedOutput()
	verbose := regexp.MustCompile(`(\d+) ranges, (\d+) retr`).FindSubmatch(said)
	if err != nil || verbose == nil {
		t.Fatalf("it ended with %v, and said %s", err, said)
	}
	page, err := os.ReadFile(filepath.Join(dir, "run.html"))
	check(t, err)
	for i, noun := range []string{"ranges", "retries"} {
		counts := regexp.MustCompile(`(?i)>`+noun+`(?:</dt><dd>|: )(\d+)`).FindAllSubmatch(page, -1)
		if len(counts) != 1 || string(counts[0][1]) != string(verbose[1+i]) {
			t.Errorf("-v says %s %s, and the page says %q", verbose[1+i], noun, counts)
		}
	}
}
