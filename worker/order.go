package worker

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/protocol"
)

// Inputs overlap in time, but all that the user sees of them comes in their
// order: the error, the notes, the skipped rows, the rejects and the printed records.

// admit records an opened input, unless the run is over.
func (r *run) admit(in *input) bool {
	r.mutex.Lock()
	over := r.over
	if !over {
		r.inputs[in.place] = in
	}
	r.mutex.Unlock()
	if over {
		in.discard()
	}
	return !over
}

// abandoned says whether an input's result can no longer matter.
func (r *run) abandoned(place int) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.over || place >= r.failedAt
}

// fail ends the run with an input's error, once those before it are read without error.
func (r *run) fail(place int, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if place < r.failedAt {
		r.failedAt, r.failure = place, err
	}
	if r.next == r.failedAt {
		r.cancel(r.failure)
	}
}

// writesInOrder says whether rows are passed on as they are read. The inputs are then cut
// one by one, and none is proved before its turn.
func (r *run) writesInOrder() bool { return r.Rejects != nil || r.printer != nil }

// mustWait says whether an input's ranges cannot be accepted yet.
func (r *run) mustWait(in *input) bool {
	if !r.writesInOrder() {
		return false
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return in.place > r.next
}

// account adds an input that was read without error to the summary, with any after it that
// were waiting their turn. It returns the input, if any, that need wait no longer to be proved.
func (r *run) account(finished *input) (next *input) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.over {
		return nil
	}
	finished.done = true
	for r.next < r.failedAt && r.inputs[r.next] != nil && r.inputs[r.next].done {
		r.summarise(r.inputs[r.next])
		r.inputs[r.next] = nil
		r.next++
	}
	switch {
	case r.next == len(r.inputs):
		r.endIfAllMerged()
	case r.next == r.failedAt:
		r.cancel(r.failure)
	case r.writesInOrder():
		return r.inputs[r.next]
	}
	return nil
}

// endIfAllMerged is called under the run's mutex.
func (r *run) endIfAllMerged() {
	if r.next == len(r.inputs) && len(r.unmerged) == 0 {
		close(r.allDone)
	}
}

// A missingPart was given up.
type missingPart struct {
	place int
	MissingRange
}

func (r *run) noteMissing(in *input, start, end int64, cause error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.missing = append(r.missing, missingPart{in.place, MissingRange{in.Name, start, end, cause}})
}

func (r *run) listMissing() {
	slices.SortFunc(r.missing, func(a, b missingPart) int { return cmp.Or(a.place-b.place, cmp.Compare(a.Start, b.Start)) })
	for _, m := range r.missing {
		r.summary.Missing = append(r.summary.Missing, m.MissingRange)
	}
}

const notesShown = 10

func (r *run) summarise(in *input) {
	if !in.touched {
		return
	}
	s, notes := &r.summary, in.facts.Notes
	if r.Shard.Count == 0 {
		notes = slices.Concat(notes, in.findings.records.Notes(handle.Get(r.plan), in.facts))
	}
	s.addReading(in.Name, in.reading)
	if !r.Unsaved {
		r.origin.Inputs = append(r.origin.Inputs, in.record)
	}
	if in.HalfWritten() && !in.Growing() {
		notes = append(slices.Clip(notes), source.HalfWrittenNote)
	}
	for _, note := range notes {
		s.addNote(in.Name + ": " + note)
	}
	s.addSkipped(in.findings.skipped)
	s.Redone += in.findings.redone
	s.Bytes += in.proved() - in.span.Start.Offset
	if in.Streamed {
		r.share.NoteEnd(in.place, in.span.Stop)
	} else {
		r.share.NoteEnd(in.place, max(in.span.Stop, in.proved()))
	}
}

func (s *Summary) addReading(name string, r source.Reading) {
	shape := ": " + r.String()
	if len(s.Readings) < notesShown && !slices.ContainsFunc(s.Readings, func(known string) bool { return strings.HasSuffix(known, shape) }) {
		s.Readings = append(s.Readings, name+shape)
	}
}

func (s *Summary) addNote(note string) {
	if len(s.Notes) < notesShown {
		s.Notes = append(s.Notes, note)
	} else if len(s.Notes) == notesShown {
		s.Notes = append(s.Notes, "later inputs have more notes")
	}
}

func (s *Summary) addSkipped(rows []*aggregate.RowError) {
	s.Skipped = append(s.Skipped, rows[:min(len(rows), protocol.SkippedShown-len(s.Skipped))]...)
}

// AddShard adds the bytes, ranges, notes and skipped rows of the next shard.
func (s *Summary) AddShard(next *Summary) {
	s.Bytes, s.Kernel, s.Redone = s.Bytes+next.Bytes, next.Kernel, s.Redone+next.Redone
	s.Spilled += next.Spilled
	s.Pool.Tasks += next.Pool.Tasks
	s.Pool.Retries += next.Pool.Retries
	s.Pool.Started += next.Pool.Started
	s.Pool.Workers = max(s.Pool.Workers, next.Pool.Workers)
	for _, note := range next.Notes {
		if !slices.Contains(s.Notes, note) { // each shard of a file has the file's notes
			s.addNote(note)
		}
	}
	s.addSkipped(next.Skipped)
}

func (r *run) progress(stored int64) {
	if r.Progress == nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.stored += stored
	if !r.over {
		r.Progress(r.stored, r.share.Total())
	}
}
