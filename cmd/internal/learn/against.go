package learn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mattn/go-shellwords"
)

// A program's limits on one input. They leave room for a slow interpreter.
const (
	baseTimeLimit = 20 * time.Second
	timePerRow    = 10 * time.Microsecond
	spareOutput   = 1 << 20 // bytes beyond the right answer's length
)

var errTimeLimit = errors.New("no answer within the time limit")

// A program is a student's solution: a command, in which {} stands for the file.
type program []string

func parseProgram(command string) (program, error) {
	parser := shellwords.NewParser()
	words, err := parser.Parse(command)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--against %q: %w: check its quotes and brackets", command, err)
	case parser.Position >= 0:
		return nil, fmt.Errorf("--against %q: no shell runs this command, so put pipes and redirections in a script", command)
	case len(words) == 0:
		return nil, errors.New("--against needs a command")
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, fmt.Errorf("--against: %w", err)
	}
	if !slices.ContainsFunc(words[1:], func(word string) bool { return strings.Contains(word, "{}") }) {
		words = append(words, "{}")
	}
	return words, nil
}

// examine checks a command on the awkward inputs, then checks and times it on the board's.
func examine(ctx context.Context, command string, board *scoreboard) error {
	p, err := parseProgram(command)
	if err != nil {
		return err
	}
	if err := p.tryAwkward(ctx, board.out); err != nil {
		return err
	}
	best, err := bestTime(func() (time.Duration, error) { return p.run(ctx, board.input) })
	if err != nil {
		return fmt.Errorf("your program passed the awkward inputs, but not the large one: %w", err)
	}
	return board.add("", "your program", best, "")
}

// tryAwkward prints a verdict for each awkward input, and keeps those that fail.
func (p program) tryAwkward(ctx context.Context, out io.Writer) error {
	dir, err := os.MkdirTemp("", "rowfold-against-")
	if err != nil {
		return err
	}
	defer os.Remove(dir) // which leaves it if it holds anything

	failures := 0
	for _, a := range awkwardInputs() {
		path := filepath.Join(dir, strings.NewReplacer(" ", "-", ",", "").Replace(a.name)+".txt")
		fault := p.runOn(ctx, path, a.rows)
		if fault == nil || ctx.Err() != nil {
			if err := errors.Join(os.Remove(path), context.Cause(ctx)); err != nil {
				return err
			}
			fmt.Fprintf(out, "  ok  %s\n", a.name)
			continue
		}
		failures++
		fmt.Fprintf(out, "FAIL  %s: %v\n", a.name, fault)
		if errors.Is(fault, errTimeLimit) {
			break // the rest would likely take as long
		}
	}
	if failures > 0 {
		return fmt.Errorf("your program failed on %d of the awkward inputs, which are kept in %s", failures, dir)
	}
	_, err = fmt.Fprintln(out)
	return err
}

func (p program) runOn(ctx context.Context, path, rows string) error {
	if err := os.WriteFile(path, []byte(rows), 0o644); err != nil {
		return err
	}
	in, _, err := survey(ctx, path, io.Discard)
	if err == nil {
		_, err = p.run(ctx, in)
	}
	return err
}

// run times the program on an input and checks its answer.
func (p program) run(ctx context.Context, in input) (time.Duration, error) {
	limit := baseTimeLimit + time.Duration(in.rows)*timePerRow
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w of %v", errTimeLimit, limit.Round(time.Second)))
	defer cancel()

	args := slices.Clone(p[1:])
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, "{}", in.path)
	}
	stdout, stderr := &cappedText{limit: len(in.answer) + spareOutput}, &textTail{}
	cmd := exec.CommandContext(ctx, p[0], args...)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	// In a group of its own, the program can be ended along with all it started.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second

	start := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	err := cmd.Wait()
	elapsed := time.Since(start)
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails if, as usual, none is left

	switch {
	case ctx.Err() != nil:
		return 0, context.Cause(ctx)
	case stdout.overflowed:
		return 0, fmt.Errorf("the output is far longer than the answer, and starts %.80q", stdout.text)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return 0, fmt.Errorf("%w%s", err, stderr)
	}
	return elapsed, checkAnswer(string(stdout.text), in.answer)
}

// cappedText keeps what is written to it, and refuses more than its limit.
type cappedText struct {
	text       []byte
	limit      int
	overflowed bool
}

func (c *cappedText) Write(p []byte) (int, error) {
	c.text = append(c.text, p...)
	if c.overflowed = len(c.text) > c.limit; c.overflowed {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

// textTail keeps the end of what is written to it.
type textTail struct{ text []byte }

func (l *textTail) Write(p []byte) (int, error) {
	const kept = 240
	l.text = append(l.text, p...)
	l.text = l.text[max(0, len(l.text)-kept):]
	return len(p), nil
}

func (l *textTail) String() string {
	if len(l.text) == 0 {
		return ""
	}
	return fmt.Sprintf("; standard error ends %q", strings.TrimSpace(string(l.text)))
}
