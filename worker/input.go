package worker

import (
	"sync"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/shard"
)

// An input is an open file or stream, with the state of its ranges.
type input struct {
	source.Input // nil if it was never opened
	about
	place       int
	reading     source.Reading
	facts       source.Facts // of the reading
	shape       []byte       // the reading, as workers are sent it
	record      saved.CountedInput
	span        shard.Span // this run's share of it
	closedEarly bool       // it was read whole and verified when it was opened
	touched     bool       // the share has some of it, if only the end of a record

	mutex    sync.Mutex // guards the fields of this paragraph
	proof    proof[*part]
	allCut   bool
	cutErr   error // comes after every range
	finished bool  // every range is proved, or the run is over
	users    int   // parts that may yet have to read the file again
	closed   bool
	findings findings

	done bool // under the run's mutex: it waits for earlier inputs before it joins the summary
}

// about has another name here, since an Input has a method called About.
type about = source.About

// findings are what an input adds to the Summary.
type findings struct {
	skipped []*aggregate.RowError
	redone  int
	records partial.Findings
}

// Verify is that of the Input, which one that was closed early has been through.
func (in *input) Verify() error {
	if in.closedEarly {
		return nil
	}
	return in.Input.Verify()
}

// proved returns the offset up to which every record has been accepted.
func (in *input) proved() int64 { return in.proof.proved.Offset }

// discard closes an input at whatever point it has reached.
func (in *input) discard() {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.finished, in.users = true, 0
	in.closeIfUnused()
}

func (in *input) closeIfUnused() {
	if in.finished && in.users == 0 && !in.closed && in.Input != nil {
		_ = in.Close() // it was only read
		in.closed = true
	}
}
