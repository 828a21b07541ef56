package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/lawtest"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
)

// TestLawOfEntryPoints holds the command to the library's answer, or to a refusal, whether it reads a
// file, a pipe, or a file that grows under --state. Package worker holds the library to itself.
func TestLawOfEntryPoints(t *testing.T) {
	dir := t.TempDir()
	file, state := filepath.Join(dir, "in"), filepath.Join(dir, "state")
	rapid.Check(t, func(t *rapid.T) {
		check := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		f, text, q := lawtest.DrawCase(t)
		p, err := aggregate.FoldReader(q, file, strings.NewReader(text), f.Hints)
		if err != nil {
			return
		}
		result, err := merge.Finish(p, merge.Options{})
		if err != nil {
			return
		}
		var want bytes.Buffer
		_, err = render.Write(&want, result, render.Options{Format: render.CSV})
		check(err)

		args := append(f.Flags(), "-j", "1", "-o", "csv", "--by", q.By[0], "--stat", q.Stats[0])
		run := func(text string, more ...string) ([]byte, error) {
			check(os.WriteFile(file, []byte(text), 0o600))
			command := exec.CommandContext(t.Context(), "rowfold", append(more, args...)...)
			command.Stdin = strings.NewReader(text)
			return command.Output()
		}
		input := rapid.SampledFrom([][]string{{file}, {"-"}, {file, "--state", state}}).Draw(t, "input")
		keepsState := len(input) > 1
		if keepsState {
			check(os.RemoveAll(state))
			cut := strings.LastIndexByte(text[:rapid.IntRange(len(f.Header), len(text)).Draw(t, "cut")], '\n') + 1
			_, _ = run(text[:cut], input...) // if it is refused, the next run starts afresh
		}
		if got, err := run(text, input...); (err == nil || !keepsState) && string(got) != want.String() {
			t.Fatalf("%q: got %q, %v; want %q", append(input, args...), got, err, &want)
		}
	})
}
