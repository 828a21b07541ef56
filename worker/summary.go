package worker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/protocol"
)

// What the user is told of a run: its notes, the rows that it skipped or gave up, and its progress.

const notesShown = 10

func (r *run) summarise(in *input) {
	if !in.touched {
		return
	}
	s, facts, part := &r.summary, in.facts, in.Name
	if in.span.Start.Offset > int64(facts.Start) {
		facts.Banner = 0
	}
	notes, warnings := facts.Notes, in.findings.records.Warnings(facts)
	if r.Shard.Count == 0 {
		notes = slices.Concat(notes, in.findings.records.Notes(handle.Get(r.plan)))
	} else {
		part += fmt.Sprintf(", shard %d/%d", r.Shard.Index, r.Shard.Count)
	}
	s.addReading(in.Name, in.reading)
	if !r.Unsaved {
		r.origin.Inputs = append(r.origin.Inputs, in.record)
	}
	if in.HalfWritten() && !in.Growing() {
		warnings = append(warnings, source.HalfWrittenNote)
	}
	for _, warning := range warnings {
		s.addWarning(part + ": " + warning)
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
	s.Notes = appendShown(s.Notes, note, "later inputs have more notes")
}

func (s *Summary) addWarning(warning string) {
	if !slices.Contains(s.Warnings, warning) { // each look at a live log may pass over the same number
		s.Warnings = appendShown(s.Warnings, warning, "more lines were left out later")
	}
}

// appendShown adds a message to a list or, if that has just become too long to show, what stands for the rest.
func appendShown(list []string, message, rest string) []string {
	if len(list) < notesShown {
		return append(list, message)
	} else if len(list) == notesShown {
		return append(list, rest)
	}
	return list
}

func (s *Summary) addSkipped(rows []*aggregate.RowError) {
	s.Skipped = append(s.Skipped, rows[:min(len(rows), protocol.SkippedShown-len(s.Skipped))]...)
}

// AddShard adds the bytes, ranges, notes, and skipped and missing parts of the next shard.
func (s *Summary) AddShard(next *Summary) {
	s.Bytes, s.Kernel, s.Redone = s.Bytes+next.Bytes, next.Kernel, s.Redone+next.Redone
	s.Spilled, s.Missing = s.Spilled+next.Spilled, append(s.Missing, next.Missing...)
	s.Pool.Tasks += next.Pool.Tasks
	s.Pool.Retries += next.Pool.Retries
	s.Pool.Started += next.Pool.Started
	s.Pool.Workers = max(s.Pool.Workers, next.Pool.Workers)
	for _, note := range next.Notes {
		if !slices.Contains(s.Notes, note) { // each shard of a file has the file's notes
			s.addNote(note)
		}
	}
	for _, warning := range next.Warnings {
		s.addWarning(warning)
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
