package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"
)

var (
	consoleBlock  = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	promptedLine  = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	trailingSpace = regexp.MustCompile(`(?m) +$`)
)

// TestDocs runs each console block in a copy of testdata/samples. The block must
// show what a terminal would. Commands that are not to be run go in sh blocks.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md") // the patterns are sound
	front, _ := filepath.Glob("../../README.md")
	for _, page := range append(front, pages...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			check(t, err)
			fresh := consoleBlock.ReplaceAllStringFunc(string(text), func(shown string) string {
				got := "```console\n" + replay(t, shown) + "```"
				if got != shown && !*update {
					t.Errorf("the page shows\n%s\nbut a terminal shows\n%s", shown, got)
				}
				return got
			})
			if *update && fresh != string(text) {
				check(t, os.WriteFile(page, []byte(fresh), 0o644))
			}
		})
	}
}

func replay(t *testing.T, block string) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("../../testdata/samples")))
	var screen strings.Builder
	for _, line := range promptedLine.FindAllStringSubmatch(block, -1) {
		screen.WriteString(line[0] + onTerminal(t, dir, line[1]))
	}
	return trailingSpace.ReplaceAllString(screen.String(), "")
}

// onTerminal returns a command's output and then its messages. Those are kept off
// the terminal, where a slow machine would draw a progress bar.
func onTerminal(t *testing.T, dir, command string) string {
	screen, terminal, err := pty.Open()
	check(t, err)
	defer screen.Close()
	_, err = term.MakeRaw(int(terminal.Fd()))
	check(t, errors.Join(err, pty.Setsize(terminal, &pty.Winsize{Rows: 50, Cols: 120})))

	var messages bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append(os.Environ(), "NO_COLOR=1"), terminal, &messages
	check(t, errors.Join(cmd.Start(), terminal.Close()))
	output, err := io.ReadAll(screen)
	if !errors.Is(err, syscall.EIO) { // which is how a terminal ends on Linux
		check(t, err)
	}
	if err := cmd.Wait(); err != nil && messages.Len() == 0 {
		t.Errorf("%s: %v", command, err)
	}
	return string(output) + messages.String()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestGoPrograms compiles each main function that the pages show.
func TestGoPrograms(t *testing.T) {
	const module = "github.com/rowfold/rowfold/"
	known := []string{"bytes", "context", "fmt", "log", "os", "slices", module + "aggregate", module + "worker", module + "worker/pool"}
	for _, page := range []string{"../../README.md", "../../docs/pool.md"} {
		text, err := os.ReadFile(page)
		check(t, err)
		program := regexp.MustCompile("(?s)```go\n(func main.*?)```").FindSubmatch(text)[1]
		source := []byte("package main\n")
		for _, name := range known {
			if bytes.Contains(program, []byte(filepath.Base(name)+".")) {
				source = fmt.Appendf(source, "import %q\n", name)
			}
		}
		file := filepath.Join(t.TempDir(), "main.go")
		check(t, os.WriteFile(file, append(source, program...), 0o600))
		if out, err := exec.Command("go", "vet", file).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", page, err, out)
		}
	}
}

func TestArchitectureNamesEveryPackage(t *testing.T) {
	page, err := os.ReadFile("../../docs/architecture.md")
	check(t, err)
	list, err := exec.Command("go", "list", "../../...").Output()
	check(t, err)
	for name := range strings.FieldsSeq(string(list)) {
		if !bytes.Contains(page, []byte("`"+filepath.Base(name)+"`")) {
			t.Errorf("%s is not named", name)
		}
	}
}

// TestLinks follows each link from one page to another, and to its heading.
func TestLinks(t *testing.T) {
	link, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`[^a-z0-9_ -]`)
	pages, _ := filepath.Glob("../../docs/*.md") // the patterns are sound
	front, _ := filepath.Glob("../../*.md")
	for _, page := range append(front, pages...) {
		text, err := os.ReadFile(page)
		check(t, err)
		text = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAll(text, nil)
		for _, found := range link.FindAllStringSubmatch(string(text), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(found[1], filepath.Base(page)))
			_, err := os.Stat(target)
			there, _ := os.ReadFile(target) // a directory has no headings
			isHeading := func(line string) bool {
				anchor := notInAnchor.ReplaceAllString(strings.ToLower(strings.TrimLeft(line, "# ")), "")
				return strings.HasPrefix(line, "#") && strings.ReplaceAll(anchor, " ", "-") == found[2]
			}
			if err != nil || found[2] != "" && !slices.ContainsFunc(strings.Split(string(there), "\n"), isHeading) {
				t.Errorf("%s: %s leads nowhere", filepath.Base(page), found[0])
			}
		}
	}
}
