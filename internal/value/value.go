// Package value says what kind of thing a text is, and how two of a kind are ordered.
// Comparisons and sorting both ask [Reader.Read], so that they cannot disagree.
package value

import (
	"bytes"
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
)

// A Kind is what some text turns out to be.
type Kind uint8

// The kinds. Text is whatever is none of the others.
const (
	Text Kind = iota
	Number
	Time
	Duration
	Clock
	Size
	Address
)

func (k Kind) String() string {
	return [...]string{"plain text", "a number", "a time", "a duration", "a time of day", "a size", "an IP address"}[k]
}

// A Value is text that has been read as whatever it is.
type Value struct {
	Text []byte
	Kind Kind
	Err  error // why it cannot be read, though it has the shape of its kind

	Number  decimal.Decimal // also the milliseconds of a duration, the seconds of a time of day and the bytes of a size
	Instant times.Instant
	Address netip.Addr
	Suffix  uint16 // see [Reader.ReadKey]
}

// Compare orders two values of one kind.
func (v *Value) Compare(other *Value) int {
	switch v.Kind {
	case Text:
		return bytes.Compare(v.Text, other.Text)
	case Time:
		return v.Instant.Compare(other.Instant)
	case Address:
		return v.Address.Compare(other.Address)
	}
	return v.Number.Cmp(other.Number)
}

// CanBe says whether v is of a kind, or is a number that needs no unit to be: bytes, or a duration of zero.
func (v *Value) CanBe(k Kind) bool {
	return v.Kind == k || v.Kind == Number && v.Err == nil && (k == Size || k == Duration && v.Number.Sign() == 0)
}

// A Reader holds the value of the last text that it read. It belongs to one goroutine.
type Reader struct {
	Value
	mark  byte
	zone  *time.Location
	times *times.Parser // made when it is first needed, as it is large
}

// NewReader returns a Reader for numbers with this decimal mark, or 0 if that is not known,
// and for times that are in zone unless they say otherwise.
func NewReader(mark byte, zone *time.Location) *Reader {
	return &Reader{mark: mark, zone: cmp.Or(zone, time.UTC)}
}

// KindOf returns the kind of text in a query.
func KindOf(text string) Kind {
	r := Reader{zone: time.UTC}
	r.Read([]byte(text))
	return r.Kind
}

// Read finds what text is. As a failed parser is slow, it first looks at which are worth trying.
func (r *Reader) Read(text []byte) {
	r.Text, r.Kind, r.Err = text, Text, nil
	if len(text) == 0 || IsWord(text) || r.readUsual() {
		return
	}
	s := countBytes(text)
	switch {
	case s.digits == 0 && s.colons < 2:
		r.readInfinity()
	case (s.colons >= 2 || s.dots == 3) && r.readAddress():
	case s.colons == 0 && s.letters <= 1 && r.readNumber():
	case s.colons == 0 && s.letters > 0 && (r.readDuration() || r.readSize()):
	case s.colons > 0 && r.readClock():
	case times.IsDated(text):
		r.readTime()
	}
}

// readUsual is a short cut for numbers, times and addresses as programs write them.
func (r *Reader) readUsual() bool {
	text, digits := r.Text, token.LeadingDigits(r.Text)
	switch {
	case digits == len(text):
		return r.readNumber()
	case text[digits] == '-':
		return digits == 4 && len(text) >= len("2026-03-01") && text[7] == '-' && r.readTime()
	case text[digits] != '.':
		return false
	}
	end := digits + 1 + token.LeadingDigits(text[digits+1:])
	if end == len(text) {
		return r.readNumber()
	}
	return text[end] == '.' && bytes.IndexByte(text[end+1:], '.') > 0 && r.readAddress()
}

// IsWord is a quick test that holds for most of what is plain text and starts with a letter, and for nothing else.
func IsWord(text []byte) bool {
	if len(text) == 0 || !isLetter(text[0]) {
		return false
	}
	if len(text) < 3 {
		return true
	}
	if slices.Contains(text[1:min(len(text), len("fe80:"))], ':') {
		return false
	}
	return !times.StartsWithName(text) && (text[0]|0x20 != 'i' || text[1]|0x20 != 'n' || text[2]|0x20 != 'f')
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

type byteCounts struct{ digits, letters, colons, dots int }

func countBytes(text []byte) (s byteCounts) {
	count := func(holds bool) int {
		if holds {
			return 1
		}
		return 0
	}
	for _, b := range text {
		s.digits += count(token.IsDigit(b))
		s.letters += count(isLetter(b))
		s.colons += count(b == ':')
		s.dots += count(b == '.')
	}
	return s
}

// found sets the kind if a parser has succeeded, and returns whether it has.
func (r *Reader) found(k Kind, ok bool) bool {
	if ok {
		r.Kind = k
	}
	return ok
}

func (r *Reader) readAddress() (ok bool) {
	r.Address, ok = ParseAddress(r.Text)
	return r.found(Address, ok)
}

func (r *Reader) readNumber() bool {
	if isLetter(r.Text[0]) || isLetter(r.Text[len(r.Text)-1]) {
		return false
	}
	var err error
	if r.Number, err = decimal.Parse(r.Text, r.mark); err != nil {
		if point, comma := decimal.Marks(r.Text); !point && !comma || times.IsDated(r.Text) {
			return false
		}
	}
	r.Kind, r.Err = Number, err
	return true
}

func (r *Reader) readInfinity() {
	var ok bool
	r.Number, ok = Infinity(r.Text)
	r.found(Number, ok)
}

func (r *Reader) readDuration() (ok bool) {
	r.Number, ok = times.TryMilliseconds(r.Text)
	return r.found(Duration, ok)
}

func (r *Reader) readSize() (ok bool) {
	r.Number, ok, r.Err = trySize(r.Text, r.mark)
	return r.found(Size, ok)
}

func (r *Reader) readClock() (ok bool) {
	r.Number, ok = times.TryClock(r.Text)
	return r.found(Clock, ok)
}

func (r *Reader) readTime() bool {
	if r.times == nil {
		r.times = times.NewBoundParser(r.zone)
	}
	var err error
	if r.Instant, err = r.times.Parse(r.Text); err != nil && !times.LooksLikeTime(r.Text) {
		return false
	}
	r.Kind, r.Err = Time, err
	return true
}

// Beside reads the value as the kind that it is compared with, if it can be that too.
// Beside a time a number may be an epoch, and beside text Infinity is a word.
func (r *Reader) Beside(other Kind) {
	switch {
	case r.Kind != Number || r.Err != nil:
	case r.CanBe(other), other == Text && isLetter(r.Text[0]):
		r.Kind = other
	case other == Time:
		r.readTime()
	}
}

// infinity is above any number that a cell can spell, which is all that comparing needs of it.
var infinity = decimal.New(1, -(decimal.MaxDigits + decimal.MaxExponent))

// Infinity reads Inf or Infinity, with any sign and in any case. Its number is only fit to be compared.
func Infinity(text []byte) (d decimal.Decimal, ok bool) {
	word, negative := bytes.CutPrefix(bytes.TrimSpace(text), []byte("-"))
	if !negative {
		word = bytes.TrimPrefix(word, []byte("+"))
	}
	switch {
	case !bytes.EqualFold(word, []byte("inf")) && !bytes.EqualFold(word, []byte("infinity")):
		return d, false
	case negative:
		return infinity.Neg(), true
	}
	return infinity, true
}
