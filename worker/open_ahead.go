package worker

import (
	"sync"

	"github.com/rowfold/rowfold/internal/source"
)

// Opening an input reads and examines its head, which takes a processor's time, or a wait
// if it is far away. So inputs are opened side by side, ahead of their turn.

// An opening is some inputs in a row, which one goroutine opens.
type opening struct {
	inputs []opened // those that have not been yielded
	done   sync.WaitGroup
}

// openInOrder yields each input, until the rest can no longer matter.
func (f *feeder) openInOrder(yield func(opened) bool) {
	defer f.dropAhead()
	for place := 0; place < len(f.sources) && !f.abandoned(place); place++ {
		in := f.nextOpened()
		f.remember(in)
		if !yield(in) {
			return
		}
	}
}

func (f *feeder) nextOpened() opened {
	if f.openAhead(); len(f.ahead) == 0 {
		f.sendBundle() // a pipe may keep us waiting
		f.begun++
		return f.open(f.begun - 1)
	}
	first := f.ahead[0]
	first.done.Wait()
	in := first.inputs[0]
	if first.inputs = first.inputs[1:]; len(first.inputs) == 0 {
		f.ahead[0], f.ahead = nil, f.ahead[1:]
	}
	return in
}

// openAhead starts to open as many inputs as it may. It waits for the plan, and
// stops at a pipe, which must not be touched unless all before it were good.
func (f *feeder) openAhead() {
	for f.groups != nil && f.begun < len(f.sources) && f.sources[f.begun].Size() >= 0 && len(f.ahead) < f.mostAhead(f.begun) {
		first := f.begun
		for f.begun++; f.begun-first < f.mostBundled && f.isSmallFile(first) && f.isSmallFile(f.begun); {
			f.begun++
		}
		o := &opening{inputs: make([]opened, f.begun-first)}
		o.done.Go(func() {
			for i := range o.inputs {
				in := f.open(first + i)
				if in.err == nil && !in.span.Empty && f.resumed == nil && f.fitsBundle(in.input) {
					in.small = cutSmall(in.input)
					f.closeEarly(in)
				}
				o.inputs[i] = in
			}
		})
		f.ahead = append(f.ahead, o)
	}
}

// mayBeRemote is true of an input that has a size, but is no file of this machine that was found by name.
func (f *feeder) mayBeRemote(place int) bool {
	return f.sources[place].Info() == nil && f.sources[place].Size() >= 0
}

func (f *feeder) isSmallFile(place int) bool {
	return place < len(f.sources) && !f.mayBeRemote(place) && f.sources[place].Size() >= 0 && f.sources[place].Size() <= smallFile
}

// mostAhead is how many openings there may be, up to that of the input in this place.
func (f *feeder) mostAhead(place int) int {
	const (
		mostRequests = 128
		headMemory   = 256 << 10 // with the buffers that unpack it
	)
	most, each := f.workers+1, int64(headMemory*max(f.mostBundled, 1))
	if f.mayBeRemote(place) {
		most, each = mostRequests, headMemory+source.SmallObject
	}
	return max(min(most, int(f.budget.LargestCopy()/each), f.descriptors.mostOpening()), 1)
}

// dropAhead lets go of the inputs that were opened ahead. A resumed one is left as it came, open and uncut.
func (f *feeder) dropAhead() {
	for _, o := range f.ahead {
		o.done.Wait()
		for _, in := range o.inputs {
			if f.resumed == nil {
				in.discard()
			}
		}
	}
	f.ahead = nil
}

// remember lets later inputs know the header of an earlier one, even with no rows below it.
// Those that were opened without it are opened again.
func (f *feeder) remember(in opened) {
	if in.err != nil || in.Input == nil || f.needs.Precedent != nil {
		return
	}
	if precedent := in.Precedent(); precedent != nil {
		f.dropAhead()
		f.needs.Precedent, f.begun = precedent, in.place+1
	}
}
