package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestReplaceIsWholeOrNothing(t *testing.T) {
	dir, files := t.TempDir(), Files{force: true}
	name, failure := filepath.Join(dir, "page"), errors.New("failed half way")
	for _, step := range []struct {
		text, want string
		err        error
	}{{"first", "first", nil}, {"second", "second", nil}, {"thi", "second", failure}} {
		err := files.Replace("--report", name, func(w io.Writer) error {
			_, err := io.WriteString(w, step.text)
			return errors.Join(err, step.err)
		})
		got, _ := os.ReadFile(name)
		left, _ := os.ReadDir(dir)
		if !errors.Is(err, step.err) || string(got) != step.want || len(left) != 1 {
			t.Errorf("after writing %q the file holds %q, beside %v: %v", step.text, got, left, err)
		}
	}
}
