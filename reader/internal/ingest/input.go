package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/text/transform"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/osfile"
)

// An Input is an open Source. Its offsets count bytes of its text, after any
// unpacking and transcoding.
type Input struct {
	Name     string    // for messages: the file's, or <stdin>
	Streamed bool      // whether the text can only be read once, from its start
	Size     int64     // of a mapped input at the start, or -1
	Stored   time.Time // when a remote object last changed, if that is known

	text   preview
	disk   *snapshot // nil unless a regular file is read
	fifo   *os.File  // any other file that was opened by name
	stream *stream
	blocks *blockPool
	lines  lineCursor

	packed    bool // it is compressed
	growing   bool // see OpenGrowing
	firstLine bool // the head need hold only enough to know the compression and the encoding by

	end       atomic.Int64 // of a mapped input: Size, less a half-written line
	unended   atomic.Bool  // a last line with no newline was handed out
	leftOut   atomic.Bool  // or was found to be half written
	closeOnce sync.Once
}

// start finds how the text must be read. pipe is used if there is no snapshot.
func (in *Input) start(pipe io.Reader, o Options) (err error) {
	expect, watcher := int64(headSize), new(headWatcher)
	switch {
	case in.disk == nil:
		if f, ok := pipe.(*os.File); ok {
			osfile.WidenPipe(f, 1<<20)
			if !in.firstLine || o.Raw {
				in.stream.timer.pipe = f
				*watcher = headWatcher{Reader: f, timer: in.stream.timer, paused: o.Paused}
				pipe = watcher
			}
		}
	case in.disk.virtual:
		pipe = in.disk.file
	default:
		if in.growing {
			if err := in.disk.skipHole(); err != nil {
				return err
			}
		}
		expect = in.disk.size()
		pipe = io.NewSectionReader(in.disk.bytes(), in.disk.base, expect)
	}
	in.stream.raw.Reader, in.stream.longest = pipe, lineLimit(o.Memory)
	if in.disk != nil && in.disk.whole != nil {
		in.text.seen, in.stream.raw.n = in.disk.whole, expect
	} else if in.text, err = readHead(&in.stream.raw, expect, in.firstLine, in.stream.longest); err != nil {
		return err
	}
	watcher.paused, watcher.seen = nil, nil
	if err := in.unpack(o.Memory); err != nil {
		return err
	}
	in.packed = in.Streamed
	if in.packed && in.growing {
		in.growing = false
		if bytes.HasPrefix(in.text.seen, holeStart) {
			if err := in.filter(afterHole); err != nil {
				return err
			}
		}
	}
	if err := in.decode(o); err != nil {
		return err
	}
	if err := in.text.extend(o.SkipLines); err != nil {
		return err
	}
	if in.text.rest != nil && !bytes.Contains(in.text.seen, newline) {
		return &LongLineError{Name: in.Name, Line: 1}
	}

	if in.Streamed || in.disk == nil || in.disk.virtual || in.disk.remote == nil && !mappable(in.disk.file, expect) {
		in.Streamed, in.Size = true, -1
	} else {
		in.Size = expect
		in.end.Store(expect)
	}
	if in.text.rest == nil {
		in.text.seen = in.text.seen[:in.keep(in.text.seen)]
	}
	if in.growing && !in.Streamed {
		return in.endAtNewline()
	}
	return nil
}

// filter passes the text through a reader, which makes a stream of it.
func (in *Input) filter(through func(io.Reader) io.Reader) (err error) {
	in.Streamed = true
	in.text, err = in.text.through(through, in.firstLine, in.stream.longest)
	return err
}

func (in *Input) decode(o Options) error {
	if o.Raw {
		if wideEncoding(in.text.seen) != nil {
			return errors.New("UTF-16 and UTF-32 cannot be cut at newline bytes: convert it with iconv first")
		}
		return nil
	}
	t, err := findTranscoder(in.text.seen, o.Encoding)
	if t != nil {
		err = in.filter(func(r io.Reader) io.Reader { return transform.NewReader(r, t) })
	}
	if err == nil && endsLinesInCR(in.Head()) {
		err = in.filter(func(r io.Reader) io.Reader { return crToLF{r} })
	}
	if err == nil && startsWithJSONRun(in.text.seen) {
		err = in.filter(func(r io.Reader) io.Reader { return transform.NewReader(r, new(jsonRunCutter)) })
	}
	return err
}

// Head returns the first 64 KiB of the text, or more if that holds few lines, and
// whether that is all of it. It is the same however the text is stored, and stays
// valid after Close. The caller must not change it.
func (in *Input) Head() (head []byte, whole bool) { return in.text.head() }

// A Cut says how to cut an input into ranges.
type Cut struct {
	// The ranges hold the lines that start in [Start, Stop). Start must be where
	// a record starts. A Stop of 0 is the end, and streams are always read to the end.
	Start, Stop int64

	// Size returns the size wanted of the next range, which then runs on to the
	// end of a line. remaining is -1 for a stream.
	Size func(remaining int64) int64

	// Guess, if set, moves the cuts of a mapped input. It is given up to 64 KiB
	// from the start of a line, and returns the likeliest start of a record there.
	Guess func(text []byte) int

	// Whole, if set, moves the cuts of a stream. It is given lines from the start
	// of a record, and returns how many bytes of them are whole records. If none
	// are it is given more, up to the limit on a record.
	Whole func(block []byte) int

	// Last, if set, is given the last range of a stream, and returns how many bytes of it to keep.
	Last func(text []byte) int
}

// Ranges cuts the input into ranges that end at newlines, in order and with no
// gaps. An error comes last, after all the lines before it. The caller must
// release each range, and bounds memory by how many it holds. A stream can be cut
// only once.
func (in *Input) Ranges(c Cut) iter.Seq2[*Range, error] {
	cut := in.cutFile
	if in.Streamed {
		cut = in.cutStream
	}
	return func(yield func(*Range, error) bool) {
		if err := cut(c, func(r *Range) bool { return yield(r, nil) }); err != nil {
			yield(nil, in.explain(err))
		}
	}
}

// keep returns how much to use of tail, the end of the text: all, unless its last
// line is still being written.
func (in *Input) keep(tail []byte) int {
	lines := bytes.LastIndexByte(tail, '\n') + 1
	if lines < len(tail) && in.halfWritten() {
		return lines
	}
	return len(tail)
}

// halfWritten judges a last line that has no newline.
func (in *Input) halfWritten() bool {
	half := in.growing || in.disk != nil && in.disk.grewMidLine()
	if half {
		in.leftOut.Store(true)
	}
	return half
}

// HalfWritten says whether the last line was left out, because the file has grown
// and the line was not finished at the start. It is known once the input is cut.
func (in *Input) HalfWritten() bool { return in.leftOut.Load() }

// Verify returns [fault.ErrChanged] unless the ranges read so far came from one state of
// the file. Call it after the last.
func (in *Input) Verify() error {
	if in.disk == nil {
		return nil
	}
	err := in.disk.verify()
	if err == nil && in.unended.Load() && in.disk.grewMidLine() {
		err = fmt.Errorf("%w: its last line proved to be half written", fault.ErrChanged)
	}
	return named(in.Name, err)
}

// explain names the input in err, and blames a change to the file if there was one.
func (in *Input) explain(err error) error {
	if in.disk != nil && errors.Is(in.disk.verify(), fault.ErrChanged) {
		err = fault.ErrChanged
	}
	if paused, ok := errors.AsType[pausedError](err); ok {
		return paused.error
	}
	if _, ok := errors.AsType[*LongLineError](err); ok {
		return err
	}
	return named(in.Name, err)
}

// Close closes the file, which the ranges of a mapped input share. It may be
// called while Ranges waits for a stream.
func (in *Input) Close() (err error) {
	in.closeOnce.Do(func() {
		if in.stream.claim() {
			in.stream.finish()
		}
		in.blocks.leave()
		if in.disk != nil && in.disk.remote == nil {
			err = in.disk.file.Close()
		} else if in.fifo != nil {
			err = in.fifo.Close()
		}
	})
	return named(in.Name, err)
}
