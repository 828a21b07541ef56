package worker

import (
	"reflect"
	"sync"

	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/ingest"
)

// A feeder opens the inputs in order, and turns them into tasks.
type feeder struct {
	*run
	streams chan struct{} // bounds the streams that are unpacked at once

	lastShape   detect.Reading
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
	case in.empty:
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
	in = &input{place: place, empty: true}
	if place > 0 && !f.share.touches(place) { // every shard makes its plan from the first
		return in, nil
	}
	if in.Input, err = f.openSource(place); err != nil {
		return in, err
	}
	if err := f.inspect(in); err != nil || !f.share.touches(place) {
		return in, err
	}
	in.start, in.stop, in.empty = int64(in.source.Layout.Start), in.Size, false
	if in.stop, err = f.endOfRows(in); err != nil {
		return in, err
	}
	if err := f.share.narrow(in); err != nil {
		return in, err
	}
	if f.resumed != nil {
		if err := f.resumed[place].resume(in); err != nil {
			return in, err
		}
	}
	in.proof.proved.offset = in.start
	in.touched = true
	return in, f.identify(in)
}

// inspect finds how to read an input. The plan is made from the first.
func (f *feeder) inspect(in *input) (err error) {
	head := in.head()
	if f.binder.Plan == nil {
		if err := f.compile(head); err != nil {
			return err
		}
	}
	if in.source, err = f.bind(in.place, head); err != nil {
		return explainUnreadable(head.Head, in.Name, err)
	}
	if f.plan == nil {
		return f.start(f.binder.Plan, head.Whole && len(f.sources) == 1)
	}
	return nil
}

func (in *input) head() detect.Preview {
	head, whole := in.Head()
	return detect.Preview{Name: in.Name, Head: head, Whole: whole, Modified: in.Modified()}
}

// compile makes the plan from the first input that has names. What cannot be read is reported in its turn.
func (f *feeder) compile(first detect.Preview) error {
	err := f.binder.Compile(first, len(f.sources) == 1)
	for _, source := range f.sources[1:] {
		if f.binder.Plan != nil || err != nil {
			break
		}
		if source.Size <= 0 { // a pipe can be read only once
			continue
		}
		if opened, openErr := source.Open(f.ingest()); openErr == nil {
			err = f.binder.Compile((&input{Input: opened}).head(), false)
			_ = opened.Close() // it was only read
		}
	}
	return err
}

// introduce does what must be done for the inputs one by one, in order.
func (f *feeder) introduce(in *input) (err error) {
	f.partial.Note(in.source)
	in.setup, err = f.setupFor(in.source)
	return err
}

func (f *feeder) setupFor(source detect.Reading) (_ []byte, err error) {
	if shape := source.Shape(); f.lastSetup == nil || !reflect.DeepEqual(shape, f.lastShape) {
		f.lastShape = shape
		f.lastSetup, err = encodeGob(setup{f.plan.Recipe(), f.options, shape, f.SkipBad, f.Rejects != nil})
	}
	return f.lastSetup, err
}

// cut makes a task of each of an input's ranges.
func (r *run) cut(in *input) {
	cut := ingest.Cut{Start: in.start, Size: r.rangeSize(in), Guess: in.guess()}
	var err error
	if !in.Streamed {
		cut.Stop = in.stop
	} else if cut.Whole, err = engine.WholeRecords(in.source, r.options.Kernel); err != nil {
		r.fail(in.place, err)
		return
	}
	ranges := in.Ranges(cut)
	if in.Streamed {
		ranges = engine.StreamRanges(in.Input, in.source, r.Read.SkipLast, cut)
	}
	for piece, err := range ranges {
		if err != nil {
			r.endOfCuts(in, err)
			return
		}
		t := &task{Range: piece, input: in}
		if !r.reserve() {
			piece.Release()
			return
		}
		if !r.enqueue(t) {
			return
		}
	}
	r.endOfCuts(in, nil)
}

// fetch brings a range of a remote input to where a worker can map it.
func (r *run) fetch(t *task) error {
	if !t.input.Remote() {
		return nil
	}
	whole, err := engine.WholeRecords(t.input.source, r.options.Kernel)
	if err != nil {
		return err
	}
	return t.Fetch(whole)
}
