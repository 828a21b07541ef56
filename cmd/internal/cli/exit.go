package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/worker"
)

// The exit statuses. A signal's is its number above exitSignalled.
const (
	exitFailed     = 1
	exitUsage      = 2
	exitIncomplete = 3
	exitAlert      = 4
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
	case IsAlert(err):
		return exitAlert
	case isUsage, errors.Is(err, aggregate.ErrQuery), errors.Is(err, worker.ErrJob):
		return exitUsage
	}
	return exitFailed
}

// Advice returns the lines that follow an error, and say what to do about it.
func Advice(err error) string {
	if bad, ok := errors.AsType[*aggregate.RowError](err); ok && bad.Row != "" {
		row := render.Escape(strings.TrimRight(bad.Row, "\r"))
		if len(bad.Row) == fault.MaxRowText {
			row += "…"
		}
		return "\n  " + row + "\n--skip-bad skips and counts such rows, and --rejects FILE saves them."
	}
	if errors.Is(err, partial.ErrAbsent) {
		return "\n`rowfold fields FILE` lists the fields, and --allow-absent reads this one as missing."
	}
	if lost, ok := errors.AsType[*partial.NoQueryError](err); ok {
		return "\nTry:\n  " + SuggestedCommand(lost.Description, lost.File)
	}
	if redo, ok := errors.AsType[*saved.RedoError](err); ok {
		return "\nRedo it, then merge again:\n  " + redoCommand(redo)
	}
	return ""
}

func redoCommand(redo *saved.RedoError) string {
	flag := fmt.Sprint("--shard-start=", redo.Start)
	command := redo.Shard.Command
	if len(command) == 0 {
		return "add " + flag + " to its command"
	}
	return ShellWords(slices.Concat(command[:1], []string{flag}, command[1:]))
}
