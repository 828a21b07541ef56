package tally

import (
	"bytes"
	"math"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/value"
	"github.com/rowfold/rowfold/internal/wire"
)

// A Notation is what is known of how some inputs write numbers, apart from their cells.
type Notation uint8

// The bits of a Notation.
const (
	GivenPoint    Notation = 1 << iota // by a flag
	GivenComma                         // likewise
	MayHaveCommas                      // it is a table that commas do not delimit
	allNotations  Notation = 1<<iota - 1
)

// An Outline is the kind and the range of any number of cells. As a late cell may settle
// the decimal mark, numbers are totalled under both until one does.
type Outline struct {
	cells, words int64       // that are not empty; that are NA or its like
	seen         content.Set // Text, and what the numbers show of their mark
	inDoubt      bool        // some value has the shape of its kind, but no one meaning

	withPoint, withComma Total

	kind      value.Kind // of the values that are no numbers, if there are any
	low, high value.Value
}

// A Description is what an Outline comes to.
type Description struct {
	Kind      value.Kind
	Present   int64
	Low, High []byte // empty for text, and where they are in doubt
	Numbers   Total  // likewise
}

// isValue says whether a cell counts as present. NA is missing among anything but text.
func (d Description) isValue(cell []byte) bool {
	return len(cell) > 0 && (d.Kind == value.Text && d.Present > 0 || !decimal.IsMissing(cell))
}

func (o *Outline) describe(n Notation) Description {
	hasNumbers, given := o.seen.Has(content.Numbers), n&(GivenPoint|GivenComma)
	point, comma := o.seen.Has(content.Point) || n&GivenPoint != 0, o.seen.Has(content.Comma) || n&GivenComma != 0
	if o.seen.Has(content.Text) || hasNumbers && (o.kind != value.Text || point && comma) {
		return Description{Present: o.cells}
	}
	d := Description{Kind: o.kind, Present: o.cells - o.words}
	if !hasNumbers {
		if !o.inDoubt {
			d.Low, d.High = o.low.Text, o.high.Text
		}
		return d
	}
	d.Kind, d.Numbers = value.Number, o.withPoint
	if comma {
		d.Numbers = o.withComma
	}
	unproven := given == 0 && !point && !comma && (o.seen.Has(content.CommaNearby) || o.seen.Has(content.EitherMark) && n&MayHaveCommas != 0)
	if unproven || o.inDoubt {
		d.Numbers = Total{}
	} else {
		d.Low, d.High = d.Numbers.Min.Append(nil), d.Numbers.Max.Append(nil)
	}
	return d
}

// An outliner adds cells to outlines.
type outliner struct {
	reader  *value.Reader
	numbers column.Numbers
	odd     []uint32
}

func (s *outliner) addCells(k kernel.Kernel, o *Outline, cells *batch.Column) {
	if o.seen.Has(content.Text) { // nothing more can be learned
		for _, length := range cells.Lens {
			o.cells += int64(min(length, 1))
		}
		return
	}
	if o.kind == value.Text && s.addPlainNumbers(k, o, cells) {
		return
	}
	for row := 0; row < len(cells.Lens); {
		times := 1 + column.Repeats(cells, row)
		s.addCell(o, cells.Cell(row), int64(times))
		row += times
	}
}

// addPlainNumbers adds a batch in vectors, if its short numbers are whole or have a proven point.
func (s *outliner) addPlainNumbers(k kernel.Kernel, o *Outline, cells *batch.Column) bool {
	scale := 0
	if o.seen.Has(content.Point) {
		scale = min(o.withPoint.Sum.Scale(), column.MaxScale)
	}
	s.numbers.Scale = scale
	s.odd = s.numbers.Decode(k, cells, '.', s.odd)
	if s.numbers.Scale != scale || s.numbers.Bound > math.MaxInt64/int64(len(cells.Lens)+1) {
		return false
	}
	ints, sum, least, greatest := s.numbers.Ints, int64(0), int64(math.MaxInt64), int64(math.MinInt64)
	for from, i := 0, 0; i <= len(s.odd); i++ {
		to := len(ints)
		if i < len(s.odd) {
			to = int(s.odd[i])
			s.addCell(o, cells.Cell(to), 1)
		}
		for _, v := range ints[from:to] {
			sum, least, greatest = sum+v, min(least, v), max(greatest, v)
		}
		from = to + 1
	}
	if count := int64(len(ints) - len(s.odd)); count > 0 {
		total := Total{count, decimal.New(sum, scale), decimal.New(least, scale), decimal.New(greatest, scale)}
		o.cells, o.seen = o.cells+count, o.seen|content.Numbers
		o.withPoint.add(&total)
		o.withComma.add(&total) // which is of no use once a point is proven
	}
	return true
}

func (s *outliner) addCell(o *Outline, cell []byte, times int64) {
	if len(cell) == 0 {
		return
	}
	if o.cells += times; o.seen.Has(content.Text) {
		return
	}
	switch v := s.read(cell); {
	case v.Kind == value.Text && decimal.IsMissing(cell):
		o.words += times
	case v.Kind == value.Text:
		o.seen |= content.Text
	case v.Kind == value.Number:
		o.addNumber(cell, times)
	default:
		o.widen(v)
	}
}

func (s *outliner) read(cell []byte) *value.Value {
	if s.reader == nil {
		s.reader = value.NewReader(0, nil)
	}
	s.reader.Read(cell)
	return &s.reader.Value
}

func (o *Outline) addNumber(cell []byte, times int64) {
	holds := content.Of(cell) & (content.Numbers | content.Point | content.Comma | content.EitherMark)
	if holds.Has(content.EitherMark) && bytes.IndexByte(cell, ',') >= 0 {
		holds |= content.CommaNearby // 1,250 has no usual meaning, as 1.250 has
	}
	o.seen, o.inDoubt = o.seen|holds|content.Numbers, o.inDoubt || holds == 0 // as an infinity is
	add := func(into *Total, mark byte) {
		if d, err := decimal.Parse(cell, mark); err == nil {
			into.add(&Total{times, d.Mul(decimal.New(times, 0)), d, d})
		}
	}
	if !o.seen.Has(content.Comma) {
		add(&o.withPoint, '.')
	}
	if !o.seen.Has(content.Point) {
		add(&o.withComma, ',')
	}
}

// widen takes in a value that is no number. Equal ones go by their text, so that order does not matter.
func (o *Outline) widen(v *value.Value) {
	keep := func(into *value.Value) {
		room := into.Text[:0]
		*into = *v
		into.Text = append(room, v.Text...) //nolint:gocritic // the copy reuses the old text's room
	}
	compare := func(a, b *value.Value) int {
		if order := a.Compare(b); order != 0 {
			return order
		}
		return bytes.Compare(a.Text, b.Text)
	}
	isFirst := o.kind == value.Text
	if !isFirst && o.kind != v.Kind {
		o.seen |= content.Text
		return
	}
	o.kind, o.inDoubt = v.Kind, o.inDoubt || v.Err != nil
	if isFirst || compare(v, &o.low) < 0 {
		keep(&o.low)
	}
	if isFirst || compare(v, &o.high) > 0 {
		keep(&o.high)
	}
}

func (o *Outline) encode(dst []byte) []byte {
	dst = wire.AppendUint(wire.AppendUint(wire.AppendUint(dst, o.cells), o.words), uint64(o.seen))
	if dst = append(dst, 0); o.inDoubt {
		dst[len(dst)-1] = 1
	}
	for _, t := range []*Total{&o.withPoint, &o.withComma} {
		dst = t.Max.Encode(t.Min.Encode(t.Sum.Encode(wire.AppendUint(dst, t.Count))))
	}
	return wire.AppendBytes(wire.AppendBytes(dst, o.low.Text), o.high.Text)
}

func (s *outliner) merge(o *Outline, r *wire.Reader) {
	o.cells += r.Count()
	o.words += r.Count()
	o.seen |= content.Set(r.UpTo(math.MaxUint16))
	o.inDoubt = r.UpTo(1) == 1 || o.inDoubt
	for _, into := range []*Total{&o.withPoint, &o.withComma} {
		if t := (Total{r.Count(), r.Decimal(), r.Decimal(), r.Decimal()}); t.Count > 0 {
			into.add(&t)
		}
	}
	for _, end := range [][]byte{r.Bytes(), r.Bytes()} {
		if len(end) > 0 {
			v := s.read(end)
			o.widen(v)
		}
	}
}
