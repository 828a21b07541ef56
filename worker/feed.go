package worker

import (
	"reflect"

	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/protocol"
)

// A feeder takes the inputs in order, and turns them into tasks.
type feeder struct {
	*run
	mostStarted int           // workers
	cutters     chan struct{} // bounds the inputs that are cut aside at once

	lastShape   source.Reading
	lastEncoded []byte

	bundled     []*part
	bundleSize  int // in bytes
	mostBundled int

	ahead []*opening // in order
	begun int        // the first input that is not being opened yet
}

func (r *run) feed() {
	f := &feeder{run: r, mostBundled: r.descriptors.mostBundled(cap(r.queue.places) + r.workers)}
	_, f.mostStarted = r.workersToStart()
	f.cutters = make(chan struct{}, max(r.workers, min(f.mostAhead(0)/4, cap(r.queue.places))))
	for in := range f.openInOrder {
		f.dispatch(in)
	}
	f.sendBundle()
}

func (f *feeder) dispatch(o opened) {
	in, err := o.input, o.err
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
	case o.small != nil:
		f.bundle(in, o.small)
	case f.fitsBundle(in):
		f.bundle(in, cutSmall(in))
	case f.writesInOrder() || !in.Streamed && (!in.Remote || in.Size <= source.SmallObject):
		f.sendBundle()
		f.cut(in)
	default:
		f.sendBundle()
		f.cutAside(in)
	}
}

// introduce does what must be done for the inputs one by one, in order.
func (f *feeder) introduce(in *input) (err error) {
	f.offerHeader(in)
	if shape := in.reading.Shape(); f.lastEncoded == nil || !reflect.DeepEqual(shape, f.lastShape) {
		f.groups.Census().Note(in.reading)
		f.lastShape = shape
		f.lastEncoded, err = protocol.EncodeReading(shape)
	}
	in.shape = f.lastEncoded
	return err
}

// cutAside cuts, on a goroutine of its own, an input that must be unpacked or is far away.
func (f *feeder) cutAside(in *input) {
	f.cutters <- struct{}{}
	go func() {
		f.cut(in)
		<-f.cutters
	}()
}

// cut makes a task of each of an input's ranges.
func (f *feeder) cut(in *input) {
	for piece, err := range in.Ranges(in.span.Start.Offset, in.span.Stop, f.rangeSize(in)) {
		if err != nil {
			f.endOfCuts(in, err)
			return
		}
		if !f.queue.reserve(f.ctx) {
			piece.Release()
			return
		}
		p := newPart(piece, in)
		switch {
		case !f.claim(p):
			f.queue.unreserve()
			return
		case in.Remote && in.Size > source.SmallObject:
			go f.fetch(p)
		default:
			f.queue.add(p)
		}
	}
	f.endOfCuts(in, nil)
}

// fetch queues a remote range once it has arrived, so that no worker waits for it.
func (f *feeder) fetch(p *part) {
	if err := p.Fetch(); err != nil {
		f.cancel(err)
	}
	if f.ctx.Err() != nil { // the run may have released it before it had anything to release
		p.Release()
		return
	}
	f.queue.add(p)
}
