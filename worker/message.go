package worker

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/ingest"
)

// Parent and workers are the same program, so these messages need no versions.
// What is sent rarely is in gob, which keeps text that is not UTF-8 as it is.

const handlerName = "rowfold"

// A setup is all that a worker must know to fold one kind of input.
type setup struct {
	Recipe  engine.Recipe
	Options engine.Options
	Source  detect.Reading // with no name, so that many files can share it

	SkipBad, KeepRejects bool
}

// A request asks for one range to be folded. A payload holds one or more.
type request struct {
	window       ingest.Window // on the file that comes with the payload, unless there is text
	input, start int64         // the place of the input, and where the range starts in it
	growing      bool          // the window reaches the end of an input whose last record may be unfinished
	context      string        // see boundary
	text         []byte
	name         []byte
	setup        []byte // decoded only when it differs from the last; empty if it is the one before it
}

func (r request) append(payload []byte) []byte {
	payload = appendWords(payload, r.window.Offset, r.window.Length, r.window.Reach, r.input, r.start)
	payload = appendFlag(payload, r.growing)
	payload = appendBytes(payload, []byte(r.context))
	return appendBytes(appendBytes(appendBytes(payload, r.text), r.name), r.setup)
}

// decodeRequests returns the one or more requests of a payload, which they point into.
func decodeRequests(payload []byte) (requests []request, err error) {
	m := message{rest: payload}
	for len(requests) == 0 || len(m.rest) > 0 {
		requests = append(requests, request{
			window: ingest.Window{Offset: m.word(), Length: m.word(), Reach: m.word()},
			input:  m.word(), start: m.word(), growing: m.flag(),
			context: string(m.bytes()), text: m.bytes(), name: m.bytes(), setup: m.bytes(),
		})
	}
	return requests, m.err
}

// A reply is what became of a range. Its offsets count from the range's start.
type reply struct {
	partial []byte // of all the requests together, in the reply to the first
	end     int64  // of the last record
	context string // in force there: see boundary
	trouble trouble

	findings engine.Findings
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
		if r.trouble.Stop != finished || len(r.trouble.Rows) > 0 || len(r.trouble.Rejects) > 0 {
			if trouble, err = encodeGob(r.trouble); err != nil {
				return nil, err
			}
		}
		out = appendBytes(appendBytes(appendWords(out, r.end), []byte(r.context)), trouble)
		found, err := binary.Append(nil, binary.LittleEndian, r.findings.Found)
		if err != nil {
			return nil, err
		}
		out = appendBytes(appendWords(out, r.findings.Prose, r.findings.Passed), found)
	}
	return appendWords(out, int64(len(partial))), nil
}

// decodeReplies returns so many replies. Those that follow one that stopped are empty.
func decodeReplies(data []byte, count int) ([]reply, error) {
	trailer := len(data) - wordSize
	if count < 1 || trailer < 0 {
		return nil, errMessage
	}
	size := (&message{rest: data[trailer:]}).word()
	m := message{rest: data[:trailer]}
	replies := make([]reply, count)
	replies[0].partial = m.take(size)
	for i := 0; i < count && len(m.rest) > 0; i++ {
		r := &replies[i]
		r.end, r.context = m.word(), string(m.bytes())
		if trouble := m.bytes(); len(trouble) > 0 {
			if err := decodeGob(trouble, &r.trouble); err != nil {
				return nil, fmt.Errorf("%w: %w", errMessage, err)
			}
		}
		r.findings.Prose, r.findings.Passed = m.word(), m.word()
		for _, found := range m.bytes() {
			r.findings.Found = append(r.findings.Found, found != 0)
		}
		if r.end < 0 || r.trouble.Stop > stoppedByMemory || r.trouble.Stop == stoppedByRow && len(r.trouble.Rows) == 0 {
			m.fail()
		}
	}
	if len(m.rest) > 0 {
		m.fail()
	}
	return replies, m.err
}

// errMessage is a fault in this program, since the pool has checked that a message is as it was sent.
var errMessage = errors.New("a message between processes makes no sense")

// A message is read from its front. After an error it is empty, and reads as zeros.
type message struct {
	rest []byte
	err  error
}

const wordSize = 8

func (m *message) fail() { m.rest, m.err = nil, errMessage }

func (m *message) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(m.rest)) {
		m.fail()
		return nil
	}
	taken, m.rest = m.rest[:n], m.rest[n:]
	return taken
}

func (m *message) word() int64 {
	var word [wordSize]byte
	copy(word[:], m.take(wordSize))
	return int64(binary.LittleEndian.Uint64(word[:]))
}

func (m *message) flag() bool {
	word := m.word()
	if word&^1 != 0 {
		m.fail()
	}
	return word == 1
}

func (m *message) bytes() []byte { return m.take(m.word()) }

func appendWords(dst []byte, words ...int64) []byte {
	for _, word := range words {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(word))
	}
	return dst
}

func appendFlag(dst []byte, flag bool) []byte {
	if flag {
		return appendWords(dst, 1)
	}
	return appendWords(dst, 0)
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
