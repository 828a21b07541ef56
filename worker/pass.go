package worker

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/ledger"
	"github.com/rowfold/rowfold/worker/internal/shard"
)

// A resumed input is open, and is to be read from where the ledger has it.
type resumed struct {
	file   *file // nil for a pipe
	source source.Source
	shared bool // the source outlives the pass
	in     source.Input
	head   identity.Record
	match  ledger.Match
	stop   int64 // of a mapped input

	header *source.Header // the last that its log had, or nil
	facts  source.Facts   // as the pass found it
}

func newResumed(stored source.Source, in source.Input) *resumed {
	in.Sample()
	head, _ := in.Head()
	return &resumed{source: stored, in: in, head: identity.Record{Fingerprint: identity.OfHead(head), File: in.File()}}
}

func (r *resumed) close() {
	_ = r.in.Close() // it was only read
	if !r.shared {
		r.source.Close()
	}
}

func closeAll(inputs []*resumed) {
	for _, r := range inputs {
		r.close()
	}
}

// unread is about how many stored bytes are left to read.
func (r *resumed) unread() int64 {
	if r.in.About().Streamed {
		return max(r.source.Size(), 0)
	}
	return r.in.About().Size - r.match.Counted.Content.Length
}

// prepareResumed fits a run to what is left of its inputs.
func (r *run) prepareResumed() error {
	sizes, unsized := make([]int64, len(r.resumed)), false
	for place, in := range r.resumed {
		sizes[place], unsized = in.unread(), unsized || in.source.Size() < 0
	}
	r.share = shard.Whole(sizes)
	if r.share.Unsized = unsized; r.plan == nil {
		return nil
	}
	return r.start(r.share.To < leastRange && !r.share.Unsized)
}

// resume moves the start of an input that the run has opened past what was counted.
func (r *resumed) resume(in *input) error {
	counted := r.match.Counted.Content
	if counted.HasRows() && counted.Start != in.span.Start.Offset {
		return fmt.Errorf("%s: its rows were taken to start at byte %d, but with more of it to go by they start at byte %d: "+
			"count it afresh, with --header or --no-header", in.Name, counted.Start, in.span.Start.Offset)
	}
	in.span.Start = source.Boundary{Offset: max(in.span.Start.Offset, counted.Length), Context: string(counted.Context)}
	if !in.Streamed {
		in.span.Stop = min(in.span.Stop, r.stop)
		in.span.Empty = in.span.Start.Offset >= in.span.Stop
		in.SetNewlines(counted.Newlines, counted.NewlinesTo)
	}
	return nil
}

// passSize bounds a pass, so that a backlog is shown and trimmed to the window as it is read.
func (t *tracker) passSize() int64 {
	if t.watcher == nil && t.Window == 0 {
		return math.MaxInt64 / 2
	}
	return 1 << 30
}

// pass reads the inputs, and closes them. After an error nothing of them has been
// counted, unless the tracker is broken.
func (t *tracker) pass(ctx context.Context, inputs []*resumed, known []content.Set) error {
	defer closeAll(inputs)
	var rejects bytes.Buffer
	r := &run{Job: t.job, resumed: inputs, plan: t.plan(), needs: source.Needs{Known: known, Precedent: t.precedent}}
	if known == nil && r.plan != nil { // new rows must be read as the earlier ones were
		r.needs.Known = handle.Get(t.total).Census().Evidence()
	}
	r.Unsaved, r.Trace = false, t.job.Trace && t.watcher == nil
	if r.Rejects != nil {
		r.Rejects = &rejects
	}
	for _, in := range inputs {
		in.stop = min(in.in.About().Size, in.match.Counted.Content.Length+t.passSize())
		if in.file != nil && len(t.headers) > 0 {
			in.header = t.headers[ledger.Path(in.file.log)]
		}
	}
	total, err := r.collect(ctx)
	if err != nil {
		return err
	}
	t.precedent, t.broken = r.needs.Precedent, true
	if err := t.addToTotal(total, &r.summary); err != nil {
		return err
	}
	if rejects.Len() > 0 {
		if _, err := rejects.WriteTo(t.job.Rejects); err != nil {
			return fmt.Errorf("saving the rejects: %w", err)
		}
	}
	for i, in := range inputs {
		record := r.origin.Inputs[i]
		record.Content.File = in.head.File
		record.Content.Copy = in.match.Counted.Content.Copy && record.Content.Length == in.match.Counted.Content.Length
		t.record(in, record)
		t.keepHeader(in)
	}
	if err := partial.Conclude(handle.Get(t.total).Census(), r.inputNames(), true); err != nil {
		return err
	}
	t.broken = false
	t.addSummary(&r.summary)
	return nil
}

// record notes how far an input has been counted.
func (t *tracker) record(r *resumed, counted saved.CountedInput) {
	t.ledger.Record(r.match, counted)
	t.shown = nil
	if !r.in.About().Streamed && r.stop > 0 && r.stop < r.in.About().Size && counted.Content.Length > r.match.Counted.Content.Length {
		t.behind = true
		return
	}
	unfinished := r.in.HalfWritten() || counted.Content.Length < r.in.About().Size
	if unfinished && t.final {
		t.note("%s: its last line or record has not ended yet, and is not counted until it has", r.in.About().Name)
	}
	if f := r.file; f != nil {
		f.swept, f.deferred, f.active = filelist.File{Name: f.Name, Info: r.source.Info()}, unfinished && !t.final, time.Now()
	}
}

func (t *tracker) addSummary(pass *Summary) {
	s := &t.summary
	s.AddShard(pass)
	s.Rows = s.Rows.Plus(pass.Rows)
	for _, reading := range pass.Readings {
		if len(s.Readings) < notesShown && !slices.Contains(s.Readings, reading) {
			s.Readings = append(s.Readings, reading)
		}
	}
	s.Late += pass.Late
	s.Expired += pass.Expired
	for _, span := range pass.Spans {
		shift := pass.Start.Sub(s.Start)
		span.Start, span.End = span.Start+shift, span.End+shift
		s.Spans = append(s.Spans, span)
	}
	if t.watcher == nil {
		return
	}
	for _, row := range pass.Skipped {
		if t.warnings.allow() {
			t.warn("skipped %v", row)
		}
	}
	if pass.Late > 0 && t.warnings.allow() {
		t.warn("rows too late for the window so far: %d", s.Late)
	}
}

// A warningLimit keeps a stream of bad rows from flooding the screen. All are still counted.
type warningLimit struct {
	since time.Time
	given int
}

func (l *warningLimit) allow() bool {
	const perMinute = 10
	if time.Since(l.since) > time.Minute {
		*l = warningLimit{since: time.Now()}
	}
	l.given++
	return l.given <= perMinute
}
