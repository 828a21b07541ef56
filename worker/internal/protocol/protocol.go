// Package protocol is what a parent and its workers say to each other. They are the same
// program, so the messages need no versions.
package protocol

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"slices"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/wire"
)

// Handler is the name under which workers serve the pool.
const Handler = "rowfold"

// A Setup is what a worker is told once, of the whole run.
type Setup struct {
	Recipe  aggregate.Recipe
	Options partial.Options

	JoinImages []byte // if there are any, they stand for the text of the Recipe's tables

	// KeepBelow is the size of groups at which a worker sends them, though it may keep them.
	KeepBelow int64

	SkipBad, KeepRejects bool

	Print bool
	Top   int // if above zero, no more records than this are wanted
}

// Encode writes a Setup in gob, which keeps text that is not UTF-8 as it is. It appends
// that to the images, which are too large to copy and must keep their alignment.
func (s Setup) Encode() ([]byte, error) {
	images := s.JoinImages
	if s.JoinImages = nil; images != nil {
		s.Recipe.JoinText, s.Recipe.Parts = nil, slices.Clone(s.Recipe.Parts)
		for i := range s.Recipe.Parts {
			s.Recipe.Parts[i].JoinText = nil
		}
	}
	encoded, err := encodeGob(s)
	return binary.LittleEndian.AppendUint64(append(images, encoded...), uint64(len(images))), err
}

// DecodeSetup reads what Encode wrote. The Setup points into data.
func DecodeSetup(data []byte) (s Setup, err error) {
	images := binary.LittleEndian.Uint64(data[len(data)-8:])
	err = gob.NewDecoder(bytes.NewReader(data[images:])).Decode(&s)
	s.JoinImages = data[:images]
	return s, err
}

// EncodeReading returns the bytes of [Request.Reading].
func EncodeReading(shape source.Reading) ([]byte, error) { return encodeGob(&shape) }

// DecodeReading reads what EncodeReading wrote.
func DecodeReading(data []byte) (shape source.Reading, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&shape)
	return shape, err
}

func encodeGob[T any](value T) ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(value)
	return buffer.Bytes(), err
}

// A Task asks a worker to fold some ranges, which may be none, into the groups that it has kept.
type Task struct {
	Requests []Request
	MayKeep  bool // the groups need not be sent yet
}

// A Request asks for one range to be folded.
type Request struct {
	Window  source.Window   // on the file that comes with the task, unless there is Text
	Input   int64           // the place of the input
	From    source.Boundary // where the range is taken to start in it
	Growing bool            // the window reaches the end of an input whose last record may be unfinished
	Text    []byte
	Name    string
	Reading []byte // just its shape; empty if it is that of the request before
}

// Encode returns the payload of a call, in the memory of spare if it fits there.
func (t Task) Encode(spare []byte) []byte {
	const mostOverhead = 96 // of a request's numbers
	size := 1
	for _, r := range t.Requests {
		size += len(r.From.Context) + len(r.Text) + len(r.Name) + len(r.Reading) + mostOverhead
	}
	out := appendFlag(slices.Grow(spare[:0], size), t.MayKeep)
	for _, r := range t.Requests {
		out = appendCounts(out, r.Window.Offset, r.Window.Length, r.Window.Reach, r.Input)
		out = appendFlag(appendBoundary(out, r.From), r.Growing)
		out = wire.AppendBytes(wire.AppendBytes(wire.AppendBytes(out, r.Text), r.Name), r.Reading)
	}
	return out
}

// DecodeTask reads what Encode wrote. The Task points into payload.
func DecodeTask(payload []byte) (t Task, err error) {
	r := wire.NewReader(payload)
	for t.MayKeep = r.UpTo(1) == 1; r.Len() > 0; {
		t.Requests = append(t.Requests, Request{
			Window: source.Window{Offset: r.Count(), Length: r.Count(), Reach: r.Count()},
			Input:  r.Count(), From: readBoundary(r), Growing: r.UpTo(1) == 1,
			Text: r.Bytes(), Name: string(r.Bytes()), Reading: r.Bytes(),
		})
	}
	return t, r.Err()
}

// An Answer is what became of a Task.
type Answer struct {
	Replies []Reply // one for each request, up to the first that stopped

	// Groups are those of every range since the last Answer that was not Kept. If there
	// are none, and they are not Kept, a range stopped and the worker has dropped them.
	Groups []byte
	Kept   bool
}

// A Reply is what became of a range. A bad row is an answer, and no crash: a retry would only find it again.
type Reply struct {
	End      source.Boundary // after the last record
	Findings partial.Findings

	Stop    Stop
	Rows    []BadRow // the row that stopped the range, or the first few skipped
	Rejects []byte

	Printed []byte // the records that pass the filter, each with its newline
	Ends    []int  // under Setup.Top, where each of those ends
}

// A Stop is why a range was not finished.
type Stop uint8

// The reasons to stop.
const (
	Finished Stop = iota
	StoppedByRow
	StoppedByChange
	StoppedByMemory
)

// A BadRow is at an offset in its input.
type BadRow struct {
	Offset      int64
	Cause, Text string
}

// SkippedShown is how many skipped rows are reported one by one.
const SkippedShown = 5

// A message ends with the length of its groups, and a flag that says whether they were kept.
const trailerSize = 8 + 1

// Encode makes a message by appending to the Groups, which may be too large to copy.
func (a Answer) Encode() []byte {
	out := a.Groups
	for _, r := range a.Replies {
		out = appendCounts(appendBoundary(out, r.End), r.Findings.Prose, r.Findings.Passed, int64(len(r.Findings.Found)))
		for _, found := range r.Findings.Found {
			out = appendFlag(out, found)
		}
		out = appendCounts(wire.AppendBytes(out, r.Rejects), int64(r.Stop), int64(len(r.Rows)))
		for _, row := range r.Rows {
			out = wire.AppendBytes(wire.AppendBytes(appendCounts(out, row.Offset), row.Cause), row.Text)
		}
		out = wire.AppendUint(wire.AppendBytes(out, r.Printed), len(r.Ends))
		for _, end := range r.Ends {
			out = wire.AppendUint(out, end)
		}
	}
	return appendFlag(binary.LittleEndian.AppendUint64(out, uint64(len(a.Groups))), a.Kept)
}

// Kept returns that field of an encoded Answer.
func Kept(message []byte) bool { return len(message) >= trailerSize && message[len(message)-1] == 1 }

// DecodeAnswer reads the answer to so many requests, and points into the message.
// The replies that follow one that stopped are empty.
func DecodeAnswer(message []byte, count int) (Answer, error) {
	body := len(message) - trailerSize
	if body < 0 {
		return Answer{}, wire.ErrDamaged
	}
	r, a := wire.NewReader(message[:body]), Answer{Replies: make([]Reply, count), Kept: Kept(message)}
	a.Groups = r.Take(int(min(binary.LittleEndian.Uint64(message[body:]), uint64(body+1))))
	for i := 0; i < count && r.Len() > 0; i++ {
		a.Replies[i] = readReply(r)
	}
	if r.Len() > 0 {
		r.Fail()
	}
	return a, r.Err()
}

func readReply(r *wire.Reader) (reply Reply) {
	reply.End, reply.Findings.Prose, reply.Findings.Passed = readBoundary(r), r.Count(), r.Count()
	for range r.UpTo(r.Len()) {
		reply.Findings.Found = append(reply.Findings.Found, r.UpTo(1) == 1)
	}
	reply.Rejects, reply.Stop = readText(r), Stop(r.UpTo(int(StoppedByMemory)))
	for range r.UpTo(SkippedShown) {
		reply.Rows = append(reply.Rows, BadRow{r.Count(), string(r.Bytes()), string(r.Bytes())})
	}
	if reply.Stop == StoppedByRow && len(reply.Rows) == 0 {
		r.Fail()
	}
	reply.Printed = readText(r)
	for range r.UpTo(r.Len()) {
		reply.Ends = append(reply.Ends, r.UpTo(len(reply.Printed)))
	}
	return reply
}

// readText gives nil for no text, which would otherwise keep the whole message in memory.
func readText(r *wire.Reader) []byte {
	if text := r.Bytes(); len(text) > 0 {
		return text
	}
	return nil
}

func appendCounts(dst []byte, counts ...int64) []byte {
	for _, count := range counts {
		dst = wire.AppendUint(dst, count)
	}
	return dst
}

func appendFlag(dst []byte, flag bool) []byte {
	if flag {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func appendBoundary(dst []byte, b source.Boundary) []byte {
	return wire.AppendBytes(wire.AppendUint(dst, b.Offset), b.Context)
}

func readBoundary(r *wire.Reader) source.Boundary {
	return source.Boundary{Offset: r.Count(), Context: string(r.Bytes())}
}
