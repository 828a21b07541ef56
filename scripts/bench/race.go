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
	"time"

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
	once   time.Duration // a program that takes longer is run only once
	kernel kernel.Kernel // a second kernel for rowfold, or Auto for none
	peers  map[*peer]installation
}

// An entrant is a command in a race, and its record so far.
type entrant struct {
	command command
	record  *record
	answer  answer // of its first run
	exact   bool   // every run must print the same bytes; a peer's float sums vary in their last digits
	retired bool   // it is not run again
}

// A race is one workload on its way to a result.
type race struct {
	track
	workload workload
	result   result
	entrants []*entrant // rowfold is the first
}

// race runs a workload. A first round warms up, watches memory and compares the
// answers. Timed rounds follow, each starting with the next entrant.
func (t track) race(ctx context.Context, w workload) (result, error) {
	r := race{track: t, workload: w}
	r.result = result{Suite: w.suite, Title: w.title, Rows: t.rows(w.input), Target: w.target, Machine: describeMachine()}
	defer func() {
		for _, e := range r.entrants {
			e.answer.release()
		}
	}()
	for _, stage := range []func(context.Context) error{r.enterOurs, r.enterRivals, r.enterYardsticks, r.runRounds} {
		if err := stage(ctx); err != nil {
			return result{}, err
		}
	}
	return r.result, nil
}

func (r *race) enterOurs(ctx context.Context) (err error) {
	w := r.workload
	if r.result.Rowfold, err = r.enterRowfold(ctx, "rowfold", w.input, w.kernel); err != nil {
		return err
	}
	if r.kernel != kernel.Auto && w.kernel == kernel.Auto && len(w.rivals) > 0 && !w.tally {
		if r.result.OnKernel, err = r.enterRowfold(ctx, r.kernel.String(), w.input, r.kernel); err != nil {
			return err
		}
		if !bytes.Equal(r.entrants[0].answer, r.entrants[1].answer) {
			return fmt.Errorf("the %s kernel printed different bytes", r.kernel)
		}
	}
	if w.base != nil {
		r.result.Base, err = r.enterRowfold(ctx, "rowfold", *w.base, w.kernel)
	}
	return err
}

func (r *race) enterRowfold(ctx context.Context, name string, in input, k kernel.Kernel) (*record, error) {
	args := slices.Concat([]string{r.rowfold}, r.workload.args)
	if k != kernel.Auto {
		args = append(args, "--kernel", k.String())
	}
	if !slices.Contains(args, "FILE") {
		args = append(args, "FILE")
	}
	at := slices.Index(args, "FILE")
	e, err := r.enter(ctx, name, in, func(_ string, files []string) []string { return slices.Concat(args[:at], files, args[at+1:]) })
	if err != nil {
		return nil, err
	}
	e.exact = true
	if r.workload.check != nil {
		err = r.workload.check(e.answer, r.rows(in))
	}
	return e.record, err
}

// enterRivals enters those that are installed, and checks their answers.
func (r *race) enterRivals(ctx context.Context) error {
	compare := compareAnswers
	if r.workload.tally {
		compare = compareTallies
	}
	var rivals []*entrant
	for _, rival := range r.workload.rivals {
		if _, installed := r.peers[rival.peer]; !installed {
			continue
		}
		e, err := r.enterPeer(ctx, rival)
		if err != nil {
			return err
		}
		if err := compare(r.entrants[0].answer, e.answer); err != nil {
			return fmt.Errorf("rowfold and %s disagree: %w", rival.name, err)
		}
		rivals = append(rivals, e)
	}
	slices.SortFunc(rivals, byKey(func(e *entrant) float64 { return e.record.First.Wall }))
	for _, e := range rivals {
		r.result.Peers = append(r.result.Peers, e.record)
		e.retired = e.retired || e.record.First.Wall > outpaced*rivals[0].record.First.Wall
	}
	return nil
}

func (r *race) enterYardsticks(ctx context.Context) error {
	for _, y := range r.workload.yardsticks {
		if _, installed := r.peers[y.peer]; !installed {
			continue
		}
		e, err := r.enterPeer(ctx, y.rival)
		if err != nil {
			return err
		}
		e.record.Target, e.retired = y.target, r.entrants[0].retired
		r.result.Yardsticks = append(r.result.Yardsticks, e.record)
	}
	return nil
}

func (r *race) enterPeer(ctx context.Context, rival rival) (*entrant, error) {
	installed := r.peers[rival.peer]
	e, err := r.enter(ctx, rival.name, r.workload.input, func(pattern string, _ []string) []string {
		return slices.Concat(installed.command, replaceInAll(rival.args, "FILE", pattern))
	})
	if err == nil {
		e.record.Version = installed.version
	}
	return e, err
}

func replaceInAll(words []string, placeholder, value string) []string {
	words = slices.Clone(words)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], placeholder, value)
	}
	return words
}

// enter builds a command for an input and gives it its first run.
func (r *race) enter(ctx context.Context, name string, in input, words func(pattern string, files []string) []string) (*entrant, error) {
	pattern, files, err := r.files(in)
	if err != nil {
		return nil, err
	}
	e := &entrant{command: command{dir: r.dir}, record: &record{Name: name}}
	for _, file := range files {
		path := filepath.Join(r.dir, file)
		size, err := warm(path)
		if err != nil {
			return nil, err
		}
		e.record.InputBytes += size
		if r.workload.cold {
			e.command.evict = append(e.command.evict, path)
		}
	}
	if r.workload.stdin {
		e.command.stdin, pattern, files = r.path(in), "/dev/stdin", nil
	}
	e.command.words = words(pattern, files)
	if r.workload.lookup != nil {
		e.command.words = replaceInAll(e.command.words, "LOOKUP", r.name(*r.workload.lookup))
	}

	if e.record.First, e.answer, err = e.command.run(ctx, &e.record.Memory); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	e.retired = e.record.First.Wall > r.once.Seconds()
	r.entrants = append(r.entrants, e)
	return e, nil
}

func (r *race) runRounds(ctx context.Context) error {
	// rowfold goes on beside any peer that does, and alone for as long as its runs are short.
	ours := r.entrants[0]
	ours.retired = ours.retired && !slices.ContainsFunc(r.entrants, func(e *entrant) bool { return !e.exact && !e.retired })
	running := slices.DeleteFunc(slices.Clone(r.entrants), func(e *entrant) bool { return e.retired })

	debug.FreeOSMemory() // now, and not in the background of a timed run
	rounds := r.rounds
	if !slices.ContainsFunc(r.entrants, func(e *entrant) bool { return e.record.First.Wall > briefRun }) {
		rounds *= briefRounds
	}
	for round := range rounds {
		for i := range running {
			if err := running[(round+i)%len(running)].lap(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *entrant) lap(ctx context.Context) error {
	usage, printed, err := e.command.run(ctx, nil)
	if err != nil {
		return fmt.Errorf("%s: %w", e.record.Name, err)
	}
	defer printed.release()
	if e.exact && !bytes.Equal(printed, e.answer) {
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
