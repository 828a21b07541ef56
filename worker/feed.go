package worker

import (
	"reflect"
	"sync"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/protocol"
	"github.com/rowfold/rowfold/worker/internal/shard"
)

// A feeder opens the inputs in order, and turns them into tasks.
type feeder struct {
	*run
	streams chan struct{} // bounds the streams that are unpacked at once

	lastShape   source.Reading
	lastSetup   []byte
	bundled     []*task
	mostBundled int
	opening     []opened // small files, ahead of their turn
	openers     sync.WaitGroup
}

func (r *run) feed() {
	f := &feeder{run: r, streams: make(chan struct{}, r.workers), mostBundled: descriptorLimit().mostBundled(cap(r.inFlight))}
	defer f.stopOpening()
	for place := 0; place < len(r.sources) && !r.abandoned(place); {
		for _, in := range f.openSome(place) {
			f.dispatch(in.input, in.err)
			place++
		}
		f.sendBundle()
	}
}

func (f *feeder) dispatch(in *input, err error) {
	if !f.admit(in) {
		return
	}
	if err == nil && in.Input != nil {
		err = f.introduce(in)
	}
	switch {
	case err != nil:
		f.fail(in.place, err)
	case in.span.Empty:
		f.endOfCuts(in, nil)
	case f.bundle(in):
	case !in.Streamed || f.Rejects != nil: // rejects of later inputs would pile up
		f.sendBundle()
		f.cut(in)
	default:
		f.sendBundle()
		f.cutAside(in)
	}
}

// cutAside unpacks a stream on a goroutine of its own.
func (f *feeder) cutAside(in *input) {
	f.streams <- struct{}{}
	go func() {
		f.cut(in)
		<-f.streams
	}()
}

// open returns an input even with an error, so that it can be closed. Once
// there is a plan, several goroutines may call it.
func (f *feeder) open(place int) (in *input, err error) {
	in = &input{place: place, span: shard.Span{Empty: true}}
	if place > 0 && !f.share.Touches(place) { // every shard makes its plan from the first
		return in, nil
	}
	if in.Input, err = f.openSource(place); err != nil {
		return in, err
	}
	in.about = in.About()
	if err := f.inspect(in); err != nil || !f.share.Touches(place) {
		return in, err
	}
	all := shard.Span{Start: source.Boundary{Offset: int64(in.facts.Start)}}
	if all.Stop, err = in.End(f.share.ReachesEnd(place)); err != nil {
		return in, err
	}
	if in.span, err = f.share.Narrow(place, in.Input, all); err != nil {
		return in, err
	}
	if f.resumed != nil {
		if err := f.resumed[place].resume(in); err != nil {
			return in, err
		}
	}
	in.proof.proved, in.touched = in.span.Start, true
	return in, f.identify(in)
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

// introduce does what must be done for the inputs one by one, in order.
func (f *feeder) introduce(in *input) (err error) {
	f.groups.Census().Note(in.reading)
	in.setup, err = f.setupFor(in.reading)
	return err
}

func (f *feeder) setupFor(reading source.Reading) (_ []byte, err error) {
	if shape := reading.Shape(); f.lastSetup == nil || !reflect.DeepEqual(shape, f.lastShape) {
		setup := protocol.Setup{Recipe: f.plan.Recipe(), Options: f.options, Reading: shape, SkipBad: f.SkipBad, KeepRejects: f.Rejects != nil}
		f.lastShape = shape
		f.lastSetup, err = setup.Encode()
	}
	return f.lastSetup, err
}

// cut makes a task of each of an input's ranges.
func (r *run) cut(in *input) {
	for piece, err := range in.Ranges(in.span.Start.Offset, in.span.Stop, r.rangeSize(in)) {
		if err != nil {
			r.endOfCuts(in, err)
			return
		}
		if !r.reserve() {
			piece.Release()
			return
		}
		if !r.enqueue(newTask(piece, in)) {
			return
		}
	}
	r.endOfCuts(in, nil)
}
