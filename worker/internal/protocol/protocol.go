// Package protocol is what a parent and its workers say to each other. They are the same
// program, so the messages need no versions.
package protocol

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/wire"
)

// Handler is the name under which workers serve the pool.
const Handler = "rowfold"

// A Setup is all that a worker must know to fold one kind of input. It is sent in gob,
// which keeps text that is not UTF-8 as it is.
type Setup struct {
	Recipe  aggregate.Recipe
	Options partial.Options
	Reading source.Reading // just its shape, so that many files can share it

	SkipBad, KeepRejects bool
}

// Encode returns the bytes of [Request.Setup].
func (s Setup) Encode() ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(s)
	return buffer.Bytes(), err
}

// DecodeSetup reads what Encode wrote.
func DecodeSetup(data []byte) (s Setup, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&s)
	return s, err
}

// A Request asks for one range to be folded. A payload holds one or more.
type Request struct {
	Window  source.Window   // on the file that comes with the payload, unless there is Text
	Input   int64           // the place of the input
	From    source.Boundary // where the range is taken to start in it
	Growing bool            // the window reaches the end of an input whose last record may be unfinished
	Text    []byte
	Name    string
	Setup   []byte // empty if it is that of the request before
}

// Append appends the request to a payload.
func (r Request) Append(payload []byte) []byte {
	payload = appendCounts(payload, r.Window.Offset, r.Window.Length, r.Window.Reach, r.Input)
	payload = appendFlag(appendBoundary(payload, r.From), r.Growing)
	return wire.AppendBytes(wire.AppendBytes(wire.AppendBytes(payload, r.Text), r.Name), r.Setup)
}

// DecodeRequests returns the requests of a payload, which they point into.
func DecodeRequests(payload []byte) (requests []Request, err error) {
	r := wire.NewReader(payload)
	for len(requests) == 0 || r.Len() > 0 {
		requests = append(requests, Request{
			Window: source.Window{Offset: r.Count(), Length: r.Count(), Reach: r.Count()},
			Input:  r.Count(), From: readBoundary(r), Growing: r.UpTo(1) == 1,
			Text: r.Bytes(), Name: string(r.Bytes()), Setup: r.Bytes(),
		})
	}
	return requests, r.Err()
}

// A Reply is what became of a range. A bad row is an answer, and no crash: a retry would only find it again.
type Reply struct {
	Groups   []byte          // of all the requests together, in the reply to the first
	End      source.Boundary // after the last record
	Findings partial.Findings

	Stop    Stop
	Rows    []BadRow // the row that stopped the range, or the first few skipped
	Rejects []byte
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

// lengthSize is that of the number at the end of a message, which tells how long its groups are.
const lengthSize = 8

// AppendReplies makes a message of the replies and the groups before them, which may be too large to copy.
func AppendReplies(groups []byte, replies []Reply) []byte {
	out := groups
	for _, r := range replies {
		out = appendCounts(appendBoundary(out, r.End), r.Findings.Prose, r.Findings.Passed, int64(len(r.Findings.Found)))
		for _, found := range r.Findings.Found {
			out = appendFlag(out, found)
		}
		out = appendCounts(wire.AppendBytes(out, r.Rejects), int64(r.Stop), int64(len(r.Rows)))
		for _, row := range r.Rows {
			out = wire.AppendBytes(wire.AppendBytes(appendCounts(out, row.Offset), row.Cause), row.Text)
		}
	}
	return binary.LittleEndian.AppendUint64(out, uint64(len(groups)))
}

// DecodeReplies returns so many replies. Those that follow one that stopped are empty.
func DecodeReplies(message []byte, count int) ([]Reply, error) {
	body := len(message) - lengthSize
	if count < 1 || body < 0 {
		return nil, wire.ErrDamaged
	}
	r, replies := wire.NewReader(message[:body]), make([]Reply, count)
	replies[0].Groups = r.Take(int(min(binary.LittleEndian.Uint64(message[body:]), uint64(body+1))))
	for i := 0; i < count && r.Len() > 0; i++ {
		reply := &replies[i]
		reply.End, reply.Findings.Prose, reply.Findings.Passed = readBoundary(r), r.Count(), r.Count()
		for range r.UpTo(r.Len()) {
			reply.Findings.Found = append(reply.Findings.Found, r.UpTo(1) == 1)
		}
		reply.Rejects, reply.Stop = append(reply.Rejects, r.Bytes()...), Stop(r.UpTo(int(StoppedByMemory)))
		for range r.UpTo(SkippedShown) {
			reply.Rows = append(reply.Rows, BadRow{r.Count(), string(r.Bytes()), string(r.Bytes())})
		}
		if reply.Stop == StoppedByRow && len(reply.Rows) == 0 {
			r.Fail()
		}
	}
	if r.Len() > 0 {
		r.Fail()
	}
	return replies, r.Err()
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
