package worker

import (
	"sync"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/protocol"
	"github.com/rowfold/rowfold/worker/internal/shard"
)

// An input is an open file or stream, with the state of its ranges.
type input struct {
	source.Input // nil if it was never opened
	about
	place   int
	reading source.Reading
	facts   source.Facts // of the reading
	setup   []byte
	record  saved.CountedInput
	span    shard.Span // this run's share of it
	touched bool       // the share has some of it, if only the end of a record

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

// about has another name here, since an Input has a method called About.
type about = source.About

// findings are what an input adds to the Summary.
type findings struct {
	skipped []*aggregate.RowError
	missing []MissingRange
	redone  int
	records partial.Findings
}

// A task is a range on its way to a worker and back.
type task struct {
	source.Range
	*source.Extent
	input *input
	claim *claim[*task]
	reply *protocol.Reply
	lost  error

	// These are for small files: see bundle.go.
	text     []byte
	inBundle bool    // another task carries it, and counts as in flight for both
	bundled  []*task // the tasks that this one carries
}

func newTask(r source.Range, in *input) *task { return &task{Range: r, Extent: r.Place(), input: in} }

func (t *task) withBundled() []*task { return append([]*task{t}, t.bundled...) }

func (t *task) String() string {
	name := t.Range.String()
	if len(t.bundled) > 0 {
		name += ", with the small files up to " + t.bundled[len(t.bundled)-1].input.Name
	}
	return name
}

// proved returns the offset up to which every record has been accepted.
func (in *input) proved() int64 { return in.proof.proved.Offset }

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
