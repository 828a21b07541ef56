package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
)

const (
	// A peer this many times slower than the fastest in the first round is not run again.
	outpaced = 1.5
	// Runs shorter than this many seconds are noisy and cheap, so they get more rounds.
	briefRun, briefRounds = 0.2, 4
	// The CPU that a further worker adds is the slope between these two values of -j.
	fewWorkers, manyWorkers = 2, 64

	otherRowfold = "other rowfold"
)

// An entrant is a command in a race, and its record so far.
type entrant struct {
	name string
	command
	isPeer bool

	first  run       // warms up, and gives the answer and the memory
	rounds []float64 // in seconds; none if it was outpaced
}

// A result is a finished race. The first entrant is rowfold.
type result struct {
	workload
	rows, bytes int64
	entrants    []*entrant
}

// entrants returns rowfold, and then all that it is raced against.
func (s *settings) entrants(w workload, installed map[*peer][]string) []*entrant {
	kernel, second := cmp.Or(w.kernel, s.kernel, "auto"), ""
	if w.second != nil {
		second = s.name(*w.second)
	}
	fill := strings.NewReplacer("FILE", s.name(w.input), "SECOND", second, "ROWFOLD", s.rowfold, "KERNEL", kernel, "CORES", strconv.Itoa(runtime.GOMAXPROCS(0)))
	var list []*entrant
	add := func(name string, program, args []string) *entrant {
		e := &entrant{name: name, command: command{dir: s.dir, words: slices.Clone(program)}}
		for _, arg := range args {
			e.words = append(e.words, fill.Replace(arg))
		}
		list = append(list, e)
		return e
	}

	args := words(w.args)
	if !slices.Contains(args, "FILE") {
		args = append(args, "--kernel", kernel, "FILE")
	}
	add("rowfold", []string{s.rowfold}, args)
	if s.against != "" {
		add(otherRowfold, []string{s.against}, args)
	}
	if self, err := os.Executable(); err == nil && !w.commandOnly {
		if s.with.MatchString(runCall) {
			add(runCall, []string{self, runCall}, args)
		}
		// FoldReader takes one file and no budget, and always uses the fastest kernel.
		if s.with.MatchString(foldCall) && w.input.ext != "" && (kernel == "auto" || kernel == s.kernels[0]) && !slices.Contains(args, "--memory") {
			add(foldCall, []string{self, foldCall}, args)
		}
	}
	for _, p := range peers {
		if installed[p] != nil && w.peers[p] != "" {
			e := add(p.name, installed[p], p.args(w.peers[p], w.input.tables[p]))
			e.isPeer, e.selfTimed = true, p.selfTimed
		}
	}
	return list
}

// usableKernels returns those that rowfold can run here, the fastest first.
func usableKernels(ctx context.Context, rowfold string) []string {
	return slices.DeleteFunc([]string{"avx512", "avx2", "neon", "portable"}, func(kernel string) bool {
		probe := exec.CommandContext(ctx, rowfold, "--kernel", kernel)
		probe.Stdin = strings.NewReader("Oslo;1.5\n")
		return probe.Run() != nil
	})
}

// race runs a first round that warms up, watches memory and compares the
// answers. Timed rounds follow, each starting with the next entrant.
func (s *settings) race(ctx context.Context, w workload, entrants []*entrant) (r result, err error) {
	r = result{workload: w, rows: s.rows(w.input)}
	if r.bytes, err = warm(s.path(w.input)); err != nil {
		return r, err
	}
	for _, e := range entrants {
		if e.first, err = e.run(ctx, true); err != nil && e.name == otherRowfold {
			log.Printf("%s: left out the other rowfold, which may lack a feature: %.200v", w.name, err)
			continue
		} else if err != nil {
			return r, fmt.Errorf("%s: %w", e.name, err)
		}
		if err := w.check(entrants[0], e); err != nil {
			return r, fmt.Errorf("rowfold and %s disagree: %w", e.name, err)
		}
		if e != entrants[0] {
			e.first.answer = nil
		}
		r.entrants = append(r.entrants, e)
	}

	best := r.fastestPeer()
	running := slices.DeleteFunc(slices.Clone(r.entrants), func(e *entrant) bool { return e.isPeer && e.first.wall > outpaced*best.first.wall })
	rounds := s.rounds
	if !slices.ContainsFunc(running, func(e *entrant) bool { return e.first.wall > briefRun }) && !w.perWorker {
		rounds *= briefRounds
	}
	debug.FreeOSMemory() // now, and not in the background of a timed run
	for round := range rounds {
		for i := range running {
			e := running[(round+i)%len(running)]
			seconds, err := w.measure(ctx, e)
			if err != nil {
				return r, fmt.Errorf("%s: %w", e.name, err)
			}
			e.rounds = append(e.rounds, seconds)
		}
	}
	entrants[0].first.answer = nil
	return r, nil
}

// check compares an entrant's first answer with rowfold's.
func (q question) check(ours, other *entrant) error {
	a, b := ours.first.answer, other.first.answer
	switch {
	case len(a) > 0 && bytes.Equal(a, b):
		return nil
	case q.compare != nil && other.isPeer:
		return q.compare(a, b)
	}
	return compareRows(a, b)
}

// measure runs an entrant for one round. An entrant whose answer was kept must repeat it.
func (q question) measure(ctx context.Context, e *entrant) (seconds float64, err error) {
	runWith := func(more ...string) (run, error) {
		c := e.command
		c.words = slices.Concat(c.words, more)
		r, err := c.run(ctx, false)
		if err == nil && e.first.answer != nil && !bytes.Equal(r.answer, e.first.answer) {
			err = fmt.Errorf("printed different bytes on two runs: %q", c.words)
		}
		return r, err
	}
	if !q.perWorker {
		r, err := runWith()
		return r.wall, err
	}
	few, errFew := runWith("-j", strconv.Itoa(fewWorkers))
	many, errMany := runWith("-j", strconv.Itoa(manyWorkers))
	return (many.cpu - few.cpu) / (manyWorkers - fewWorkers), cmp.Or(errFew, errMany)
}
