package worker

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/reader"
)

// Parent and workers are the same program, so these messages need no versions.
// What is sent rarely is in gob, which keeps text that is not UTF-8 as it is.

const handlerName = "rowfold"

// A setup is all that a worker must know to fold one kind of input.
type setup struct {
	Recipe  aggregate.Recipe
	Options aggregate.Options
	Source  aggregate.Source // with no name, so that many files can share it

	SkipBad, KeepRejects bool
}

// A request asks for one range to be folded.
type request struct {
	window reader.Window
	name   []byte
	setup  []byte // decoded only when it differs from the last
}

func (r request) encode() (payload []byte) {
	for _, n := range []int64{r.window.Offset, r.window.Length, r.window.Reach, int64(len(r.name))} {
		payload = binary.LittleEndian.AppendUint64(payload, uint64(n))
	}
	return append(append(payload, r.name...), r.setup...)
}

func decodeRequest(payload []byte) request {
	word := func(i int) int64 { return int64(binary.LittleEndian.Uint64(payload[8*i:])) }
	rest := payload[8*4:]
	return request{reader.Window{Offset: word(0), Length: word(1), Reach: word(2)}, rest[:word(3)], rest[word(3):]}
}

// A reply is what became of a range. Its offsets count from the range's start.
type reply struct {
	partial []byte
	end     int64 // of the last record
	trouble trouble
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

// encode appends the rest of the reply to its partial.
func (r *reply) encode() (message []byte, err error) {
	message = r.partial
	if r.trouble.Stop != finished || len(r.trouble.Rows) > 0 {
		if message, err = appendGob(message, r.trouble); err != nil {
			return nil, err
		}
	}
	message = binary.LittleEndian.AppendUint64(message, uint64(len(r.partial)))
	return binary.LittleEndian.AppendUint64(message, uint64(r.end)), nil
}

func decodeReply(message []byte) (*reply, error) {
	trailer := len(message) - 16
	if trailer < 0 || binary.LittleEndian.Uint64(message[trailer:]) > uint64(trailer) {
		return nil, errors.New("a worker's reply makes no sense")
	}
	r := &reply{
		partial: message[:binary.LittleEndian.Uint64(message[trailer:])],
		end:     int64(binary.LittleEndian.Uint64(message[trailer+8:])),
	}
	if rest := message[len(r.partial):trailer]; len(rest) > 0 {
		return r, decodeGob(rest, &r.trouble)
	}
	return r, nil
}

func appendGob[T setup | trouble](dst []byte, value T) ([]byte, error) {
	buffer := bytes.NewBuffer(dst)
	err := gob.NewEncoder(buffer).Encode(value)
	return buffer.Bytes(), err
}

func decodeGob[T setup | trouble](data []byte, into *T) error {
	return gob.NewDecoder(bytes.NewReader(data)).Decode(into)
}
