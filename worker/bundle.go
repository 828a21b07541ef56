package worker

import (
	"sync"

	"github.com/rowfold/rowfold/reader"
)

// A round trip to a worker costs more than a small file does. So small files are
// opened side by side, and go to one worker together, as text in the request.
const smallFile = 64 << 10 // all of it is in its head

// An opened input may have come with an error.
type opened struct {
	*input
	err error
}

// openSome opens the input in this place, and any small files that follow a small one.
func (f *feeder) openSome(place int) []opened {
	count := 0
	if f.plan != nil && f.RangeSize == 0 {
		for _, source := range f.sources[place:min(place+f.mostBundled, len(f.sources))] {
			if source.Size < 0 || source.Size > smallFile {
				break
			}
			count++
		}
	}
	inputs := make([]opened, max(count, 1))
	share := func(first int) {
		for i := first; i < len(inputs); i += f.workers {
			inputs[i].input, inputs[i].err = f.open(place + i)
		}
	}
	var opening sync.WaitGroup
	for first := 1; first < min(f.workers, len(inputs)); first++ {
		opening.Go(func() { share(first) })
	}
	share(0)
	opening.Wait()
	return inputs
}

// bundle adds all of an input to the bundle, and says whether that could be done.
func (f *feeder) bundle(in *input) bool {
	head, whole := in.Head()
	if !whole || in.Streamed || in.Remote() || in.stop != in.Size || f.RangeSize > 0 || f.share.cutsInto(in.place) {
		return false
	}
	for piece, err := range in.Ranges(reader.Cut{Start: in.start, Size: func(all int64) int64 { return all }}) {
		if err != nil {
			f.endOfCuts(in, err)
			return true
		}
		t := &task{Range: piece, input: in, text: head[piece.Start:piece.End], inBundle: true}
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
