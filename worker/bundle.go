package worker

import (
	"sync/atomic"
)

// A round trip to a worker costs more than a small file does. So small files are
// opened side by side, and go to one worker together, as text in the request.
const smallFile = 64 << 10 // all of it is in its head

// An opened input may have come with an error.
type opened struct {
	*input
	err error
}

// smallRun returns how many small files there are in a row from a place, up to a bundle's worth.
func (f *feeder) smallRun(place int) (count int) {
	if f.groups == nil || f.RangeSize > 0 {
		return 0
	}
	for _, source := range f.sources[place:min(place+f.mostBundled, len(f.sources))] {
		if source.Size() < 0 || source.Size() > smallFile {
			break
		}
		count++
	}
	return count
}

// openSome opens the input in this place, and any small files that follow a small
// one. It starts on the next such files too, which open while these are handed out.
func (f *feeder) openSome(place int) []opened {
	inputs := f.opening
	if inputs == nil {
		count := f.smallRun(place)
		if count == 0 {
			in, err := f.open(place)
			f.remember(opened{in, err})
			return []opened{{in, err}}
		}
		inputs = f.startOpening(place, count)
	}
	f.openers.Wait()
	for _, in := range inputs { // now, while no input is being opened
		f.remember(in)
	}
	f.opening = f.startOpening(place+len(inputs), f.smallRun(place+len(inputs)))
	return inputs
}

// remember lets later inputs know the header of an earlier one, even with no rows below it.
func (f *feeder) remember(in opened) {
	if in.err == nil && in.Input != nil && f.needs.Precedent == nil {
		f.needs.Precedent = in.Precedent()
	}
}

// startOpening returns inputs that are open once f.openers is done, or nil for none.
func (f *feeder) startOpening(place, count int) []opened {
	if count == 0 {
		return nil
	}
	inputs := make([]opened, count)
	var taken atomic.Int64
	for range min(f.workers, count) {
		f.openers.Go(func() {
			for i := int(taken.Add(1)) - 1; i < count; i = int(taken.Add(1)) - 1 {
				inputs[i].input, inputs[i].err = f.open(place + i)
			}
		})
	}
	return inputs
}

// stopOpening closes what was opened ahead for a run that has ended early.
func (f *feeder) stopOpening() {
	f.openers.Wait()
	for _, in := range f.opening {
		in.discard()
	}
}

// bundle adds all of an input to the bundle, and says whether that could be done.
func (f *feeder) bundle(in *input) bool {
	head, whole := in.Head()
	if !whole || in.Streamed || in.Remote || in.span.Stop != in.Size || f.RangeSize > 0 || f.share.CutsInto(in.place) {
		return false
	}
	for piece, err := range in.Ranges(in.span.Start.Offset, in.Size, func(all int64) int64 { return all }) {
		if err != nil {
			f.endOfCuts(in, err)
			return true
		}
		t := newTask(piece, in)
		t.text, t.inBundle = head[t.Start:t.End], true
		if f.enqueue(t) {
			f.bundled = append(f.bundled, t)
		}
	}
	f.endOfCuts(in, nil)
	return true
}

// sendBundle makes the first task of the bundle carry the others.
func (f *feeder) sendBundle() {
	if len(f.bundled) > 0 && f.reserve() {
		carrier := f.bundled[0]
		carrier.input.mutex.Lock()
		carrier.inBundle, carrier.bundled = false, f.bundled[1:]
		carrier.input.mutex.Unlock()
		f.tasks <- carrier
	}
	f.bundled = nil
}
