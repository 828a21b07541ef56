package worker

import (
	"reflect"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/reader/split"
)

// A feeder opens the inputs in order, and turns them into tasks.
type feeder struct {
	*run
	streams chan struct{} // bounds the streams that are unpacked at once

	lastShape   aggregate.Source
	lastSetup   []byte
	bundled     []*task
	mostBundled int

	mayFindMore bool // an input so far has records that name their own fields
}

func (r *run) feed() {
	f := &feeder{run: r, streams: make(chan struct{}, r.workers), mostBundled: descriptorLimit().mostBundled(cap(r.inFlight))}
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
	if err := f.share.narrow(in); err != nil {
		return in, err
	}
	in.proof.proved.offset = in.start
	in.touched = true
	return in, f.identify(in)
}

// inspect finds how to read an input. The plan is made from the first.
func (f *feeder) inspect(in *input) (err error) {
	head, whole := in.Head()
	plan := f.plan
	if plan == nil {
		if plan, err = aggregate.Compile(f.Query, f.fieldNames(in.Input)); err != nil {
			return err
		}
	}
	if in.source, err = plan.Source(in.Name, head, whole, f.Hints); err != nil {
		return explainUnreadable(head, in.Name, err)
	}
	if f.plan == nil {
		return f.start(plan, whole && len(f.sources) == 1)
	}
	return nil
}

// fieldNames returns the names that a key may be without quotes, as in user-agent.
// The first input may be empty, as a log is when it has just been rotated, and
// then the next file is asked. What cannot be read is reported in its turn.
func (f *feeder) fieldNames(first *reader.Input) []string {
	namesIn := func(in *reader.Input) []string {
		head, whole := in.Head()
		layout, _ := split.Detect(head, whole, f.Hints)
		return layout.Names
	}
	names := namesIn(first)
	for _, source := range f.sources[1:] {
		if len(names) > 0 {
			break
		}
		if source.Size > 0 { // a pipe can be read only once
			if in, err := source.Open(f.Read); err == nil {
				names = namesIn(in)
				_ = in.Close() // it was only read
			}
		}
	}
	return names
}

// introduce does what must be done for the inputs one by one, in order.
func (f *feeder) introduce(in *input) (err error) {
	f.partial.Note(in.source)
	if in.setup, err = f.setupFor(in.source); err != nil {
		return err
	}
	// With every header seen, a mistyped field need not wait for the whole run.
	f.mayFindMore = f.mayFindMore || in.source.Layout.SelfNamed()
	if in.place == len(f.sources)-1 && !f.mayFindMore && f.Shard.Count == 0 && !f.Order.AllowAbsent {
		return f.partial.CheckFields()
	}
	return nil
}

func (f *feeder) setupFor(source aggregate.Source) (_ []byte, err error) {
	if shape := source.Shape(); f.lastSetup == nil || !reflect.DeepEqual(shape, f.lastShape) {
		f.lastShape = shape
		f.lastSetup, err = encodeGob(setup{f.plan.Recipe(), f.options, shape, f.SkipBad, f.Rejects != nil})
	}
	return f.lastSetup, err
}

// cut makes a task of each of an input's ranges.
func (r *run) cut(in *input) {
	cut := reader.Cut{Start: in.start, Size: r.rangeSize(in), Guess: in.guess()}
	var err error
	if !in.Streamed {
		cut.Stop = in.stop
	} else if cut.Whole, err = r.wholeRecords(in); err != nil {
		r.fail(in.place, err)
		return
	}
	for piece, err := range in.Ranges(cut) {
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
	whole, err := r.wholeRecords(t.input)
	if err != nil {
		return err
	}
	return t.Fetch(whole)
}

// wholeRecords returns what reader.Cut.Whole needs, or nil if every line is a record.
func (r *run) wholeRecords(in *input) (func(block []byte) int, error) {
	if !in.source.Layout.Quoted() {
		return nil, nil
	}
	scanner, err := split.New(in.source.Layout, nil, r.Kernel)
	if err != nil {
		return nil, err
	}
	return scanner.Whole, nil
}
