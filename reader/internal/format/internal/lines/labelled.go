package lines

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/logtext"
)

// A Pair is a name and the place of its value in a line.
type Pair struct {
	Name       []byte
	Start, End int

	// Decode appends the cell that the value stands for. It is nil if they are the same.
	Decode func(dst, value []byte) []byte
}

// Labels describe a format whose lines name their own fields.
type Labels struct {
	// Read appends the pairs of a line to dst.
	Read func(dst []Pair, line []byte) ([]Pair, error)

	// Aliases, if set, appends the pairs that follow from those. They serve a name that the line lacks.
	Aliases func(dst, pairs []Pair, line []byte) []Pair
}

// Labelled splits such a format. Of pairs with one
// name the last wins, and the exact letter case outranks another.
type Labelled struct {
	Each
	labels         Labels
	names          []string
	pairs, aliases []Pair
}

// NewLabelled returns a splitter for these fields.
func NewLabelled(labels Labels, fields []field.Field, k kernel.Kernel) *Labelled {
	l := &Labelled{labels: labels}
	l.Init(k)
	for _, f := range fields {
		l.names = append(l.names, f.Flat())
	}
	return l
}

// Split cuts all of a batch.
func (l *Labelled) Split(b *batch.Batch) int { return l.SplitWith(b, l) }

// ParseLine fills in a row.
func (l *Labelled) ParseLine(b *batch.Batch, row int, line []byte) error {
	pairs, err := l.labels.Read(l.pairs[:0], line)
	if err != nil {
		return err
	}
	l.pairs = pairs
	base := b.Starts[row]
	for i, name := range l.names {
		p := Find(pairs, name)
		if p == nil && l.labels.Aliases != nil {
			l.aliases = l.labels.Aliases(l.aliases[:0], pairs, line)
			p = Find(l.aliases, name)
		}
		switch {
		case p == nil:
		case p.Decode == nil:
			b.Columns[i].SetSpan(row, base+uint32(p.Start), base+uint32(p.End))
		default:
			l.Put(b, i, row, func(dst []byte) []byte { return p.Decode(dst, line[p.Start:p.End]) })
		}
	}
	return nil
}

// Find returns the pair that a name means, or nil.
func Find(pairs []Pair, name string) *Pair {
	for i := range slices.Backward(pairs) {
		if string(pairs[i].Name) == name {
			return &pairs[i]
		}
	}
	for i := range slices.Backward(pairs) {
		if logtext.EqualButForCase(pairs[i].Name, name) {
			return &pairs[i]
		}
	}
	return nil
}

// Survey yields the path by which a query best names each field in the good lines of text.
func (l Labels) Survey(text []byte, yield func([]field.Step) bool) {
	for line := range Trimmed(text) {
		pairs, err := l.Read(nil, line)
		if err == nil && l.Aliases != nil {
			pairs = l.Aliases(pairs, pairs, line)
		}
		for i := 0; err == nil && i < len(pairs); i++ {
			if !yield(PathTo(string(pairs[i].Name))) {
				return
			}
		}
	}
}

// Trimmed yields the lines of text that are not blank, as a [Parser] gets them.
func Trimmed(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(text) {
			line = bytes.TrimRight(bytes.TrimPrefix(line, []byte(batch.ByteOrderMark)), "\r\n")
			if !IsBlank(line) && !yield(line) {
				return
			}
		}
	}
}

// PathTo returns the path by which a query best spells a flat name, such as http.status.
func PathTo(key string) (path []field.Step) {
	for name := range strings.SplitSeq(key, ".") {
		if name == "" || field.NameLength(name) < len(name) {
			return []field.Step{{Name: key}}
		}
		path = append(path, field.Step{Name: name})
	}
	return path
}
