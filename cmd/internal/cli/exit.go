package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/union"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/worker"
)

// The exit statuses. A signal's is its number above exitSignalled.
const (
	exitFailed     = 1
	exitUsage      = 2
	exitIncomplete = 3
	exitSignalled  = 128
)

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usage marks an error, if there is one, as a mistake on the command line.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// Usagef returns a mistake on the command line.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// status reports an error, and returns the exit status that it calls for.
func (c *Console) status(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, syscall.EPIPE): // whoever was reading has had enough
		return exitSignalled + int(syscall.SIGPIPE)
	}
	c.Warn("%v%s", err, Advice(err))
	_, isUsage := errors.AsType[usageError](err)
	switch {
	case errors.Is(err, ErrIncomplete):
		return exitIncomplete
	case isUsage, errors.Is(err, aggregate.ErrQuery), errors.Is(err, worker.ErrJob):
		return exitUsage
	}
	return exitFailed
}

// BadRow finds the bad row behind an error, be it a run's or one that a shard held until it was merged.
func BadRow(err error) (*aggregate.RowError, bool) {
	if held, ok := errors.AsType[*engine.RowError](err); ok {
		return (*aggregate.RowError)(held), true
	}
	return errors.AsType[*aggregate.RowError](err)
}

// Advice returns the lines that follow an error, and say what to do about it.
func Advice(err error) string {
	if bad, ok := BadRow(err); ok && bad.Row != "" {
		row := render.Escape(strings.TrimRight(bad.Row, "\r"))
		if len(bad.Row) == engine.MaxRowText {
			row += "…"
		}
		return "\n  " + row + "\n--skip-bad skips and counts such rows, and --rejects FILE saves them."
	}
	if _, ok := errors.AsType[*engine.FieldError](err); ok {
		return "\n`rowfold fields FILE` lists the fields, and --allow-absent reads this one as missing."
	}
	if lost, ok := errors.AsType[*engine.NoQueryError](err); ok {
		return "\nTry:\n  " + SuggestedCommand(lost.Description, lost.File)
	}
	if redo, ok := errors.AsType[*union.RedoError](err); ok {
		return "\nRedo it, then merge again:\n  " + redoCommand(redo)
	}
	return ""
}

// SuggestedCommand returns a command that queries an input, which is described,
// with any flags that it is to be read with.
func SuggestedCommand(d engine.Description, file string, flags ...string) string {
	words := append([]string{"rowfold"}, flags...)
	if q := d.Suggest(); !d.Reading.KeyValue {
		for _, key := range q.By {
			words = append(words, "--by", key)
		}
		words = append(words, "--stat", q.Stats[0])
	}
	if file == "<stdin>" {
		file = "-"
	} else if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	return ShellWords(append(words, file))
}

func redoCommand(redo *union.RedoError) string {
	flag := fmt.Sprint("--shard-start=", redo.Start)
	command := redo.Shard.Command
	if len(command) == 0 {
		return "add " + flag + " to its command"
	}
	return ShellWords(slices.Concat(command[:1], []string{flag}, command[1:]))
}
