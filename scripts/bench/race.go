package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/kernel"
)

const (
	// A peer this many times slower than the fastest in the first round is not run again.
	outpaced = 1.4
	// Runs shorter than this many seconds are noisy and cheap, so they get more rounds.
	briefRun, briefRounds = 0.2, 4
)

// A track holds what all races share.
type track struct {
	store
	rounds int
	peers  map[*peer]installation
}

// An entrant is a command in a race, and its record so far.
type entrant struct {
	command command
	record  *record
	answer  []byte // if set, what every run must print
}

// race runs a workload. An untimed round warms up, watches memory and compares
// the answers. Timed rounds follow, each starting with the next entrant.
func (t track) race(ctx context.Context, w workload) (result, error) {
	r := result{Suite: w.suite, Title: w.title, Rows: t.rows(w.input), Target: w.target, Machine: describeMachine()}
	args := slices.Clone(w.args)
	if w.kernel != kernel.Auto {
		args = append(args, "--kernel", w.kernel.String())
	}
	rowfold := func(in input) (*entrant, error) {
		return t.enter(ctx, w, in, "rowfold", func(_ string, files []string) []string {
			if at := slices.Index(args, "FILE"); at >= 0 {
				return slices.Concat([]string{t.rowfold}, args[:at], files, args[at+1:])
			}
			return slices.Concat([]string{t.rowfold}, args, files)
		})
	}

	ours, err := rowfold(w.input)
	if err != nil {
		return r, err
	}
	r.Rowfold = ours.record
	field := []*entrant{ours}
	if w.base != nil {
		base, err := rowfold(*w.base)
		if err != nil {
			return r, err
		}
		r.Base, field = base.record, append(field, base)
	}
	rivals, err := t.enterRivals(ctx, w, ours.answer)
	if err != nil {
		return r, err
	}
	for _, e := range rivals {
		r.Peers = append(r.Peers, e.record)
		if e.record.WarmUp <= outpaced*rivals[0].record.WarmUp {
			field = append(field, e)
		}
	}

	debug.FreeOSMemory() // now, and not in the background of a timed run
	rounds := t.rounds
	if !slices.ContainsFunc(field, func(e *entrant) bool { return e.record.WarmUp > briefRun }) {
		rounds *= briefRounds
	}
	for round := range rounds {
		for i := range field {
			if err := field[(round+i)%len(field)].lap(ctx); err != nil {
				return r, err
			}
		}
	}
	return r, nil
}

// enterRivals returns the installed rivals, fastest first, once each has given the answer.
func (t track) enterRivals(ctx context.Context, w workload, answer []byte) ([]*entrant, error) {
	var rivals []*entrant
	for _, r := range w.rivals {
		installed, ok := t.peers[r.peer]
		if !ok {
			continue
		}
		e, err := t.enter(ctx, w, w.input, r.name, func(pattern string, _ []string) []string {
			words := slices.Clone(installed.command)
			for _, arg := range r.args {
				words = append(words, strings.ReplaceAll(arg, "FILE", pattern))
			}
			return words
		})
		if err != nil {
			return nil, err
		}
		compare := compareAnswers
		if w.tally {
			compare = compareTallies
		}
		if err := compare(answer, e.answer); err != nil {
			return nil, fmt.Errorf("rowfold and %s disagree: %w", r.name, err)
		}
		e.answer = nil // a peer's float sums vary in their last digits
		e.record.Version = installed.version
		rivals = append(rivals, e)
	}
	slices.SortFunc(rivals, byKey(func(e *entrant) float64 { return e.record.WarmUp }))
	return rivals, nil
}

// enter builds a command for an input and gives it its untimed run.
func (t track) enter(ctx context.Context, w workload, in input, name string, words func(pattern string, files []string) []string) (*entrant, error) {
	pattern, files, err := t.files(in)
	if err != nil {
		return nil, err
	}
	e := &entrant{command: command{dir: t.dir}, record: &record{Name: name}}
	for _, file := range files {
		path := filepath.Join(t.dir, file)
		size, err := warm(path)
		if err != nil {
			return nil, err
		}
		e.record.InputBytes += size
		if w.cold {
			e.command.evict = append(e.command.evict, path)
		}
	}
	if w.stdin {
		e.command.stdin, pattern, files = t.path(in), "/dev/stdin", nil
	}
	e.command.words = words(pattern, files)

	usage, answer, err := e.command.run(ctx, &e.record.Memory)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	e.record.WarmUp, e.answer = usage.Wall, answer
	return e, nil
}

func (e *entrant) lap(ctx context.Context) error {
	usage, answer, err := e.command.run(ctx, nil)
	if err != nil {
		return fmt.Errorf("%s: %w", e.record.Name, err)
	}
	if e.answer != nil && !bytes.Equal(answer, e.answer) {
		return fmt.Errorf("%s printed different bytes on two runs", e.record.Name)
	}
	e.record.Laps = append(e.record.Laps, usage)
	return nil
}

// warm reads a file into the page cache and returns its size. It flushes the
// file too, so that no write-back competes with a timed run.
func warm(path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(io.Discard, file)
	return size, errors.Join(err, file.Sync(), file.Close())
}
