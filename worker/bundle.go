package worker

// A round trip to a worker costs more than a small file does. So small files go to
// one worker together, as text in the request.
const (
	smallFile  = 64 << 10 // all of it is in its head, unless it is compressed
	fullBundle = 1 << 20
)

// bundle adds all of an input to the bundle, and says whether that could be done.
func (f *feeder) bundle(in *input) bool {
	head, whole := in.Head()
	if !whole || !in.Streamed && in.span.Stop != in.Size || f.RangeSize > 0 || f.share.CutsInto(in.place) {
		return false
	}
	var cutErr error
	for piece, err := range in.Ranges(in.span.Start.Offset, in.span.Stop, func(int64) int64 { return int64(len(head)) + 1 }) {
		if cutErr = err; err != nil {
			break
		}
		p := newPart(piece, in)
		p.text = head[p.Start:p.End]
		piece.Release() // a stream's range is a copy
		if f.claim(p) {
			f.bundled = append(f.bundled, p)
		}
	}
	f.endOfCuts(in, cutErr)
	size := 0
	for _, p := range f.bundled {
		size += len(p.text)
	}
	if len(f.bundled) >= f.mostBundled || size >= fullBundle {
		f.sendBundle()
	}
	return true
}

func (f *feeder) sendBundle() {
	if len(f.bundled) > 0 && f.queue.reserve(f.ctx) {
		f.queue.add(f.bundled...)
	}
	f.bundled = nil
}
