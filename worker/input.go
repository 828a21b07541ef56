package worker

import (
	"sync"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/ingest"
	"github.com/rowfold/rowfold/internal/union"
)

// An input is an open file or stream, with the state of its ranges.
type input struct {
	*ingest.Input // nil if it was never opened
	place         int
	source        detect.Reading
	setup         []byte
	record        union.CountedInput
	start, stop   int64 // of this run's share
	touched       bool  // the share has some of it, if only the end of a record
	empty         bool  // it has no share

	mutex    sync.Mutex // guards the fields of this paragraph
	proof    proof[*task]
	merging  int // replies that are proved but not yet merged
	allCut   bool
	cutErr   error // comes after every range
	closed   bool
	findings findings

	// The run's mutex guards these.
	done    bool   // read without error; waits for earlier inputs before it joins the summary
	rejects []byte // bad rows that wait likewise
}

// findings are what an input adds to the Summary.
type findings struct {
	skipped []*aggregate.RowError
	missing []MissingRange
	redone  int
	records engine.Findings
}

// A task is a range on its way to a worker and back.
type task struct {
	*ingest.Range
	input *input
	claim *claim[*task]
	reply *reply
	lost  error

	// These are for small files: see bundle.go.
	text     []byte
	inBundle bool    // another task carries it, and counts as in flight for both
	bundled  []*task // the tasks that this one carries
}

func (t *task) withBundled() []*task { return append([]*task{t}, t.bundled...) }

func (t *task) String() string {
	name := t.Range.String()
	if len(t.bundled) > 0 {
		name += ", with the small files up to " + t.bundled[len(t.bundled)-1].input.Name
	}
	return name
}

func (in *input) guess() func([]byte) int {
	if in.source.Layout.Multiline() {
		return in.source.Layout.GuessStart
	}
	return nil
}

// proved returns the offset up to which every record has been accepted.
func (in *input) proved() int64 { return in.proof.proved.offset }

// discard closes an input at whatever point it has reached.
func (in *input) discard() {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	for _, c := range in.proof.open {
		c.item.Release()
	}
	in.close()
}

func (in *input) close() {
	if !in.closed && in.Input != nil {
		_ = in.Close() // it was only read
	}
	in.proof.open, in.closed = nil, true
}
