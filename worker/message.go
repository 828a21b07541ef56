package worker

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/reader/detect"
)

// Parent and workers are the same program, so these messages need no versions.
// What is sent rarely is in gob, which keeps text that is not UTF-8 as it is.

const handlerName = "rowfold"

// A setup is all that a worker must know to fold one kind of input.
type setup struct {
	Recipe  aggregate.Recipe
	Options aggregate.Options
	Source  detect.Reading // with no name, so that many files can share it

	SkipBad, KeepRejects bool
}

// A request asks for one range to be folded. A payload holds one or more.
type request struct {
	window       reader.Window // on the file that comes with the payload, unless there is text
	input, start int64         // the place of the input, and where the range starts in it
	context      string        // see boundary
	text         []byte
	name         []byte
	setup        []byte // decoded only when it differs from the last; empty if it is the one before it
}

func (r request) append(payload []byte) []byte {
	payload = appendWords(payload, r.window.Offset, r.window.Length, r.window.Reach, r.input, r.start)
	payload = appendBytes(payload, []byte(r.context))
	return appendBytes(appendBytes(appendBytes(payload, r.text), r.name), r.setup)
}

func (m *message) request() request {
	return request{reader.Window{Offset: m.word(), Length: m.word(), Reach: m.word()}, m.word(), m.word(), string(m.bytes()), m.bytes(), m.bytes(), m.bytes()}
}

// A reply is what became of a range. Its offsets count from the range's start.
type reply struct {
	partial []byte // of all the requests together, in the reply to the first
	end     int64  // of the last record
	context string // in force there: see boundary
	trouble trouble

	findings aggregate.Findings
}

// trouble is what a worker found wrong. It is an answer, and no crash: a retry
// would only find it again.
type trouble struct {
	Stop    stop
	Rows    []badRow // the row that stopped the range, or the first few skipped
	Rejects []byte
}

// A stop is why a range was not finished.
type stop uint8

const (
	finished stop = iota
	stoppedByRow
	stoppedByChange
	stoppedByMemory
)

type badRow struct {
	Offset      int64
	Cause, Text string
}

// appendReplies makes a message of the replies and the partial before them,
// which may be too large to copy.
func appendReplies(partial []byte, replies []reply) (_ []byte, err error) {
	out := partial
	for _, r := range replies {
		var trouble []byte
		if r.trouble.Stop != finished || len(r.trouble.Rows) > 0 {
			if trouble, err = encodeGob(r.trouble); err != nil {
				return nil, err
			}
		}
		out = appendBytes(appendBytes(appendWords(out, r.end), []byte(r.context)), trouble)
		found, err := binary.Append(nil, binary.LittleEndian, r.findings.Found)
		if err != nil {
			return nil, err
		}
		out = appendBytes(appendWords(out, r.findings.Prose), found)
	}
	return appendWords(out, int64(len(partial))), nil
}

// decodeReplies returns so many replies. Those that follow one that stopped are empty.
func decodeReplies(data []byte, count int) ([]reply, error) {
	trailer := len(data) - wordSize
	if trailer < 0 || binary.LittleEndian.Uint64(data[trailer:]) > uint64(trailer) {
		return nil, errors.New("a worker's reply makes no sense")
	}
	size := binary.LittleEndian.Uint64(data[trailer:])
	replies, rest := make([]reply, count), message(data[size:trailer])
	replies[0].partial = data[:size]
	for i := 0; len(rest) > 0; i++ {
		replies[i].end, replies[i].context = rest.word(), string(rest.bytes())
		if trouble := rest.bytes(); len(trouble) > 0 {
			if err := decodeGob(trouble, &replies[i].trouble); err != nil {
				return nil, err
			}
		}
		replies[i].findings.Prose = rest.word()
		for _, found := range rest.bytes() {
			replies[i].findings.Found = append(replies[i].findings.Found, found != 0)
		}
	}
	return replies, nil
}

// A message is read from its front. The pool has checked that it is as it was sent.
type message []byte

const wordSize = 8

func (m *message) take(n int64) (taken []byte) {
	taken, *m = (*m)[:n], (*m)[n:]
	return taken
}

func (m *message) word() int64   { return int64(binary.LittleEndian.Uint64(m.take(wordSize))) }
func (m *message) bytes() []byte { return m.take(m.word()) }

func appendWords(dst []byte, words ...int64) []byte {
	for _, word := range words {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(word))
	}
	return dst
}

func appendBytes(dst, text []byte) []byte { return append(appendWords(dst, int64(len(text))), text...) }

func encodeGob[T setup | trouble](value T) ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(value)
	return buffer.Bytes(), err
}

func decodeGob[T setup | trouble](data []byte, into *T) error {
	return gob.NewDecoder(bytes.NewReader(data)).Decode(into)
}
