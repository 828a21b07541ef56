package worker

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/shard"
)

// An opened input may have come with an error. It must be closed even then.
type opened struct {
	*input
	err   error
	small *smallInput // if it was cut ahead of its turn
}

// open opens an input, and readies it to be cut. Once there is a plan, several goroutines may call it.
func (f *feeder) open(place int) (in opened) {
	in.input = &input{place: place, span: shard.Span{Empty: true}}
	if place > 0 && !f.share.Touches(place) { // every shard makes its plan from the first
		return in
	}
	if in.Input, in.err = f.openSource(place); in.err == nil {
		in.about = in.About()
		in.err = f.findSpan(in.input)
	}
	return in
}

// findSpan finds how to read an input, and which part of it is this run's.
func (f *feeder) findSpan(in *input) (err error) {
	if err := f.inspect(in); err != nil || !f.share.Touches(in.place) {
		return err
	}
	all := shard.Span{Start: source.Boundary{Offset: int64(in.facts.Start)}}
	if all.Stop, err = in.End(f.share.ReachesEnd(in.place)); err != nil {
		return err
	}
	if in.span, err = f.share.Narrow(in.place, in.Input, all); err != nil {
		return err
	}
	if f.resumed != nil {
		if err := f.resumed[in.place].resume(in); err != nil {
			return err
		}
	}
	in.proof.proved, in.touched = in.span.Start, true
	return f.identify(in)
}

// inspect finds how to read an input. The plan is made from the first.
func (f *feeder) inspect(in *input) (err error) {
	if f.plan == nil {
		if f.plan, err = f.compile(in.Input); err != nil {
			return err
		}
	}
	if in.reading, err = f.bind(in); err != nil {
		return err
	}
	if in.facts = in.reading.Facts(); f.groups == nil {
		in.facts.Notes = slices.Concat(in.facts.Notes, handle.Get(f.plan).SpellingAdvice(in.Input, in.reading))
		_, whole := in.Head()
		return f.start(whole && len(f.sources) == 1)
	}
	return nil
}

// compile makes the plan from the first input that shows its fields, which a log that was
// just rotated does not. What cannot be read is reported in its turn.
func (f *feeder) compile(first source.Input) (*aggregate.Plan, error) {
	q, sample := f.query(), first
	if len(f.sources) > 1 && !showsFields(first, q) {
		for _, later := range f.sources[1:] {
			if later.Size() <= 0 { // a pipe can be read only once
				continue
			}
			if in, err := later.Open(f.mode()); err == nil {
				_ = in.Close() // its head stays valid
				if showsFields(in, q) {
					sample = in
					break
				}
			}
		}
	}
	return f.Plan(handle.New[reader.Input](sample))
}

func showsFields(in source.Input, q aggregate.Query) bool {
	if q.Since+q.Until != "" && q.Time == "" { // only rows tell which field has times
		d, err := in.Describe()
		return err != nil || d.Rows > 0
	}
	likely, _ := in.Detect(source.Needs{Explore: true}) // binding reports any fault
	return len(likely.Facts().Names) > 0
}

// openSource opens the source in a place.
func (r *run) openSource(place int) (source.Input, error) {
	if r.resumed != nil {
		return r.resumed[place].in, nil
	}
	mode := r.mode()
	if mode.Growing = r.growing; r.sources[place].Size() < 0 && !r.SkipBad { // a bad row need not wait for the head to fill
		mode.Paused = func(start []byte) error { return r.firstBadRow(place, start) }
	}
	return r.sources[place].Open(mode)
}
