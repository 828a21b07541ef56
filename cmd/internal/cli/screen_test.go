package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFramesAreDrawnOverEachOther(t *testing.T) {
	screen, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = screen

	var c Console
	for _, f := range []frame{{"a\nb\nc", screenSize{80, 24}}, {"a\nb\nc", screenSize{80, 24}}, {"d\ne", screenSize{80, 24}}, {"d\ne", screenSize{40, 24}}} {
		if err := c.drawView(f.text, f.size); err != nil {
			t.Fatal(err)
		}
	}
	c.EndProgress()

	const end = wrapOn + clearBelow
	second := wrapOff + clearLine + "d\n" + clearLine + "e" + end
	want := "\r" + wrapOff + clearLine + "a\n" + clearLine + "b\n" + clearLine + "c" + end +
		"\r\x1b[2A" + second + clearScreen + second + "\r\x1b[1A" + clearBelow
	if got, err := os.ReadFile(screen.Name()); err != nil || string(got) != want {
		t.Errorf("got %v and\n%q, want\n%q", err, got, want)
	}
}
