package eval

import (
	"bytes"
	"net/netip"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
)

// A kind is what some text turns out to be, where the query does not say.
type kind uint8

const (
	plainKind kind = iota
	numberKind
	timeKind
	durationKind
	clockKind
	addressKind
)

func (k kind) String() string {
	return [...]string{"plain text", "a number", "a time", "a duration", "a time of day", "an IP address"}[k]
}

// A value is text that has been read as whatever it is.
type value struct {
	text []byte
	kind kind
	err  error // why it cannot be read, though it has the shape of its kind

	number  decimal.Decimal // also the milliseconds of a duration, and the seconds of a time of day
	instant times.Instant
	address netip.Addr
}

// compare orders two values of one kind.
func (v *value) compare(other *value) int {
	switch v.kind {
	case plainKind:
		return bytes.Compare(v.text, other.text)
	case timeKind:
		return compareInstants(v.instant, other.instant)
	case addressKind:
		return v.address.Compare(other.address)
	}
	return v.number.Cmp(other.number)
}

// A valueReader holds the value of the last text that it read.
type valueReader struct {
	value
	mark  byte
	times *times.Parser
}

func newValueReader(mark byte, zone *time.Location) *valueReader {
	return &valueReader{mark: mark, times: times.NewBoundParser(zone)}
}

// kindOf returns the kind of quoted text.
func kindOf(text string) kind {
	r := newValueReader(0, time.UTC)
	r.read([]byte(text))
	return r.kind
}

// byteCounts counts the bytes that tell which parsers are worth trying, as a failed one is slow.
type byteCounts struct{ digits, letters, colons, dots int }

func countBytes(text []byte) (s byteCounts) {
	for _, b := range text {
		s.digits += int(truth(token.IsDigit(b)))
		s.letters += int(truth(b|0x20-'a' < 26))
		s.colons += int(truth(b == ':'))
		s.dots += int(truth(b == '.'))
	}
	return s
}

// read finds what text is. It must not be empty.
func (r *valueReader) read(text []byte) {
	r.text, r.kind, r.err = text, plainKind, nil
	if len(text) >= len("2026-03-01") && text[4] == '-' && text[7] == '-' && token.IsDigit(text[0]) && r.readTime() {
		return
	}
	s := countBytes(text)
	switch {
	case s.digits == 0 && s.colons < 2:
	case (s.colons >= 2 || s.dots == 3) && r.readAddress():
	case s.colons == 0 && s.letters <= 1 && r.readNumber():
	case s.colons == 0 && s.letters > 0 && r.readDuration():
	case s.colons > 0 && r.readClock():
	case times.IsDated(text):
		r.readTime()
	}
}

func (r *valueReader) readAddress() (ok bool) {
	if r.address, ok = parseAddress(r.text); ok {
		r.kind = addressKind
	}
	return ok
}

func (r *valueReader) readNumber() bool {
	if r.text[0]|0x20-'a' < 26 || r.text[len(r.text)-1]|0x20-'a' < 26 {
		return false
	}
	var err error
	if r.number, err = decimal.Parse(r.text, r.mark); err != nil {
		_, asPoint := decimal.Parse(r.text, '.')
		_, asComma := decimal.Parse(r.text, ',')
		if asPoint != nil && asComma != nil || times.IsDated(r.text) {
			return false
		}
	}
	r.kind, r.err = numberKind, err
	return true
}

func (r *valueReader) readDuration() (ok bool) {
	if r.number, ok = times.TryMilliseconds(r.text); ok {
		r.kind = durationKind
	}
	return ok
}

func (r *valueReader) readClock() (ok bool) {
	if r.number, ok = times.TryClock(r.text); ok {
		r.kind = clockKind
	}
	return ok
}

func (r *valueReader) readTime() bool {
	var err error
	if r.instant, err = r.times.Parse(r.text); err != nil && !times.LooksLikeTime(r.text) {
		return false
	}
	r.kind, r.err = timeKind, err
	return true
}

// coerceTo reads a number as the other side's kind, if it can be one: an epoch time, or a duration of zero.
func (r *valueReader) coerceTo(other kind) {
	switch {
	case r.kind != numberKind || r.err != nil:
	case other == timeKind:
		r.readTime()
	case other == durationKind && r.number.Sign() == 0:
		r.kind = durationKind
	}
}
