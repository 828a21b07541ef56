// Package jsontape checks JSON and lists where its values are, without decoding
// them. It accepts what encoding/json accepts, up to MaxDepth, and NaN and Infinity.
package jsontape

import (
	"bytes"
	"errors"
	"fmt"
	"iter"

	"github.com/rowfold/rowfold/internal/logtext"
)

// MaxDepth is how deep objects and arrays may nest.
const MaxDepth = 1000

// The ways in which text fails to be one JSON value, besides a wrong character.
var (
	ErrCutShort = errors.New("the JSON is cut short")
	ErrTrailing = errors.New("text follows the end of the JSON object")
	ErrTooDeep  = errors.New("the JSON is nested over the limit of 1,000 deep")
)

// A Kind is a sort of value.
type Kind uint8

// The kinds. A Scalar is a number, true, false or null.
const (
	String Kind = iota
	Scalar
	Object
	Array
)

// A Value is a place in the text. Strings and names are without their quotes.
type Value struct {
	Kind               Kind
	Start, End         uint32
	nameStart, nameEnd uint32
	next               uint32 // the first value on the tape that is not inside this one
}

// A Tape lists the values of a text in order, the outermost first.
type Tape struct {
	Values []Value

	text []byte
	keep int
	err  error
	name []byte
}

// Parse checks that text is one JSON value, and lists the values inside up to
// keep objects or arrays.
func (t *Tape) Parse(text []byte, keep int) error {
	t.Values, t.text, t.keep, t.err = t.Values[:0], text, keep, nil
	end := t.value(t.skipSpace(0), 0, 0, 0)
	if t.err == nil && t.skipSpace(end) < len(text) {
		return ErrTrailing
	}
	return t.err
}

// Children yields the rank and the index in Values of each value directly
// inside Values[parent].
func (t *Tape) Children(parent int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		end := int(t.Values[parent].next)
		for rank, i := 0, parent+1; i < end && yield(rank, i); rank++ {
			i = int(t.Values[i].next)
		}
	}
}

// HasChildren says whether any value inside Values[i] is on the tape.
func (t *Tape) HasChildren(i int) bool { return int(t.Values[i].next) > i+1 }

// Name returns the unescaped name of Values[i], valid until the next call.
func (t *Tape) Name(i int) []byte {
	name := t.text[t.Values[i].nameStart:t.Values[i].nameEnd]
	if bytes.IndexByte(name, '\\') < 0 {
		return name
	}
	t.name = logtext.Unescape(t.name[:0], name)
	return t.name
}

// value reads the value at a position. Like the methods below, it returns where
// it ended, which after an error is the end of the text.
func (t *Tape) value(at, depth, nameStart, nameEnd int) (end int) {
	index := len(t.Values)
	if depth <= t.keep {
		t.Values = append(t.Values, Value{})
	}
	kind, quote := Scalar, 0
	switch t.peek(at) {
	case '"':
		kind, quote, end = String, 1, t.quoted(at)
	case '{':
		kind, end = Object, t.container(at, depth+1, '}')
	case '[':
		kind, end = Array, t.container(at, depth+1, ']')
	default:
		var ok bool
		if end, ok = ScalarEnd(t.text, at); !ok {
			return t.fail(end, "a value")
		}
	}
	if depth <= t.keep {
		v := &t.Values[index]
		v.Kind, v.Start, v.End = kind, uint32(at+quote), uint32(end-quote)
		v.nameStart, v.nameEnd, v.next = uint32(nameStart), uint32(nameEnd), uint32(len(t.Values))
	}
	return end
}

func (t *Tape) container(at, depth int, closer byte) int {
	if depth > MaxDepth {
		t.err = ErrTooDeep
		return len(t.text)
	}
	if at = t.skipSpace(at + 1); t.peek(at) == closer {
		return at + 1
	}
	for {
		var nameStart, nameEnd int
		if closer == '}' {
			if t.peek(at) != '"' {
				return t.fail(at, "a name in double quotes")
			}
			nameStart, nameEnd = at+1, t.quoted(at)-1
			if at = t.skipSpace(nameEnd + 1); t.peek(at) != ':' {
				return t.fail(at, "a colon")
			}
			at = t.skipSpace(at + 1)
		}
		at = t.skipSpace(t.value(at, depth, nameStart, nameEnd))
		switch t.peek(at) {
		case ',':
			at = t.skipSpace(at + 1)
		case closer:
			return at + 1
		default:
			return t.fail(at, "a comma or "+string(closer))
		}
	}
}

func (t *Tape) quoted(at int) int {
	text := t.text
	for at++; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"':
			return at + 1
		case c == '\\':
			if !ValidEscape(text[at:]) {
				return t.failEscape(at)
			}
			at++
		case c < ' ':
			return t.fail(at, "an escape or a closing quote")
		}
	}
	return t.fail(at, "a closing quote")
}

func (t *Tape) failEscape(at int) int {
	if rest := t.text[at+1:]; len(rest) < len("u0000") && bytes.IndexByte(rest, '"') < 0 {
		return t.fail(len(t.text), "an escape")
	}
	return t.fail(at+1, "an escape that JSON knows")
}

// fail keeps the first error.
func (t *Tape) fail(at int, wanted string) int {
	switch {
	case t.err != nil:
	case at >= len(t.text):
		t.err = ErrCutShort
	default:
		t.err = fmt.Errorf("the JSON has %q at byte %d, where %s should be", t.text[at:at+1], at+1, wanted)
	}
	return len(t.text)
}

func (t *Tape) peek(at int) byte { return byteAt(t.text, at) }

func (t *Tape) skipSpace(at int) int {
	for ; at < len(t.text); at++ {
		if c := t.text[at]; c > ' ' || c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			break
		}
	}
	return at
}
