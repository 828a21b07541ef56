package worker

import "bytes"

// A round trip to a worker costs more than a small file does. So small files go to
// one worker together, as text in the request.
const (
	smallFile  = 64 << 10 // all of it is in its head, unless it is compressed
	fullBundle = 1 << 20
)

// fitsBundle says whether all of an input is in its head, and all of it is this run's.
func (f *feeder) fitsBundle(in *input) bool {
	_, whole := in.Head()
	return whole && (in.Streamed || in.span.Stop == in.Size) && f.RangeSize == 0 && !f.share.CutsInto(in.place)
}

// A smallInput is one that fits a bundle, and has been cut.
type smallInput struct {
	parts  []*part // usually one
	cutErr error
}

func cutSmall(in *input) *smallInput {
	head, _ := in.Head()
	small := new(smallInput)
	for piece, err := range in.Ranges(in.span.Start.Offset, in.span.Stop, func(int64) int64 { return int64(len(head)) + 1 }) {
		if small.cutErr = err; err != nil {
			break
		}
		p := newPart(piece, in)
		p.text, small.parts = head[p.Start:p.End], append(small.parts, p)
		piece.Release() // a stream's range is a copy
	}
	return small
}

// closeEarly lets go of a small file that has been cut, so that thousands are not open at once. It
// leaves one that must be described in a saved result, or whose last line may yet prove half written.
func (f *feeder) closeEarly(in opened) {
	head, _ := in.Head()
	if f.Unsaved && f.Shard.Count == 0 && in.small.cutErr == nil && bytes.HasSuffix(head, []byte("\n")) {
		in.small.cutErr = in.Verify()
		_ = in.Close() // it was only read
		in.closed, in.closedEarly = true, true
	}
}

// bundle adds a small input to the bundle, and sends that if it is full.
func (f *feeder) bundle(in *input, small *smallInput) {
	for _, p := range small.parts {
		if f.claim(p) {
			f.bundled, f.bundleSize = append(f.bundled, p), f.bundleSize+len(p.text)
		}
	}
	f.endOfCuts(in, small.cutErr)
	if len(f.bundled) >= f.mostBundled || f.bundleSize >= fullBundle {
		f.sendBundle()
	}
}

func (f *feeder) sendBundle() {
	if len(f.bundled) > 0 && f.queue.reserve(f.ctx) {
		f.queue.add(f.bundled...)
	}
	f.bundled, f.bundleSize = nil, 0
}
