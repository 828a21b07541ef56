package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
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
	isPeer, isKernel bool // the latter is rowfold on a further kernel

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
	kernels := strings.Split(cmp.Or(w.kernel, s.kernels), ",")
	kernel := kernels[0]
	fill := strings.NewReplacer("FILE", s.name(w.input), "SECOND", s.name(w.second), "ROWFOLD", s.rowfold,
		"KERNEL", kernel, "CORES", strconv.Itoa(runtime.GOMAXPROCS(0)))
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
	if at := slices.Index(args, "--kernel"); at >= 0 && !w.perWorker {
		for _, further := range kernels[1:] {
			add("With "+further, []string{s.rowfold}, slices.Concat(args[:at+1], []string{further}, args[at+2:])).isKernel = true
		}
	}
	if s.against != "" {
		add(otherRowfold, []string{s.against}, args)
	}
	if self, err := os.Executable(); err == nil && !w.commandOnly {
		if s.with.MatchString(runCall) {
			add(runCall, []string{self, runCall}, args)
		}
		// FoldReader takes one file and no budget, and always uses the fastest kernel.
		if s.with.MatchString(foldCall) && w.input.rowsEach == 0 && (kernel == "auto" || kernel == "avx512") && !slices.Contains(args, "--memory") {
			add(foldCall, []string{self, foldCall}, args)
		}
	}
	for _, p := range peers {
		if installed[p] != nil && w.peers[p] != "" {
			table := w.input.tables[p]
			if w.input.rowsEach > 0 { // peers take a pattern, and no directory
				table = strings.ReplaceAll(table, "FILE", "FILE/*")
			}
			e := add(p.name, installed[p], p.args(w.peers[p], table))
			e.isPeer, e.selfTimed = true, p.selfTimed
		}
	}
	return list
}

// race runs a first round that warms up, watches memory and compares the
// answers. Timed rounds follow, each starting with the next entrant.
func (s *settings) race(w workload, entrants []*entrant) (r result, err error) {
	r = result{workload: w, rows: s.rows(w.input)}
	if r.bytes, err = s.prepare(w.input); err == nil && w.second.name != "" {
		_, err = s.prepare(w.second)
	}
	if err != nil {
		return r, err
	}
	for _, e := range entrants {
		if e.first, err = e.run(true); err != nil && e.name == otherRowfold {
			log.Printf("%s: left out the other rowfold, which may lack a feature: %.200v", w.name, err)
			continue
		} else if err != nil {
			return r, fmt.Errorf("%s: %w", e.name, err)
		}
		compare := compareRows
		if e.isPeer && w.compare != nil {
			compare = w.compare
		}
		if ours := entrants[0].first.answer; len(ours) == 0 || !bytes.Equal(ours, e.first.answer) {
			err = compare(ours, e.first.answer)
		}
		if err != nil {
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
			seconds, err := w.measure(e)
			if err != nil {
				return r, fmt.Errorf("%s: %w", e.name, err)
			}
			e.rounds = append(e.rounds, seconds)
		}
	}
	entrants[0].first.answer = nil
	return r, nil
}

// measure runs an entrant for one round. An entrant whose answer was kept must repeat it.
func (q question) measure(e *entrant) (seconds float64, err error) {
	runWith := func(more ...string) (run, error) {
		r, err := e.run(false, more...)
		if err == nil && e.first.answer != nil && !bytes.Equal(r.answer, e.first.answer) {
			err = fmt.Errorf("printed different bytes on two runs: %q %q", e.words, more)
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
