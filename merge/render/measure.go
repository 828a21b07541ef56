package render

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge/internal/places"
)

const (
	maxTextWidth = 200 // so that one huge key does not pad every row
	minTextWidth = 16  // the least that a narrow terminal squeezes a text column to
)

// An extent is what some cells of a column need.
type extent struct {
	width           int
	whole, fraction int // of numbers: the width before the point, and from it on
	hasNumber       bool
	hasText         bool
	low, high       float64 // of the column with bars; they include zero
}

func (e *extent) numeric() bool { return e.hasNumber && !e.hasText }

func (e *extent) unite(other extent) {
	e.width = max(e.width, other.width)
	e.whole, e.fraction = max(e.whole, other.whole), max(e.fraction, other.fraction)
	e.hasNumber, e.hasText = e.hasNumber || other.hasNumber, e.hasText || other.hasText
	e.low, e.high = min(e.low, other.low), max(e.high, other.high)
}

type alignedColumn struct {
	extent
	start int
}

// measure formats every cell once to learn its size. Formatting it again to
// print it costs less than keeping millions of them.
func (a *alignedTable) measure() {
	columns := a.table.Columns()
	a.columns = make([]alignedColumn, len(columns))
	if i := slices.IndexFunc(columns, func(c aggregate.Column) bool { return !c.Key }); a.options.Bars && i >= 0 {
		a.bars = &bars{column: i}
	}

	type measurer struct {
		buffer
		extents []extent
	}
	// Rows that cannot be read are reported when they are to be written.
	_ = inChunks(a.table, func(m *measurer, from, to int) {
		if m.extents == nil {
			m.extents = make([]extent, len(columns))
		}
		m.eachRow(a.table, from, to, func(r row) {
			for i := range m.extents {
				a.measureCell(&m.buffer, &m.extents[i], r, i)
			}
		})
	}, func(m *measurer) error {
		for i, e := range m.extents {
			a.columns[i].unite(e)
		}
		return nil
	})

	var b buffer
	for i := range a.columns {
		column := &a.columns[i]
		name := b.cell(aggregate.Value{Kind: aggregate.Text, Text: columns[i].Name}, places.Rule{})
		column.width = max(1, column.width, displayWidth(name))
		if column.numeric() {
			column.width = max(column.width, column.whole+column.fraction)
		} else {
			column.width = min(column.width, maxTextWidth)
		}
	}
}

func (a *alignedTable) measureCell(b *buffer, e *extent, r row, column int) {
	v := r.value(column)
	if v.Kind == aggregate.Missing {
		return
	}
	numeric := !e.hasText && (places.IsNumeric(v) || v.Numeric || v.Kind == aggregate.Text && b.isNumber(v.Text, '.'))
	text := b.cell(v, a.rules[column])
	width := displayWidth(text)
	e.width = max(e.width, width)
	if !numeric {
		e.hasText = true
		return
	}
	whole := wholeWidth(text)
	e.hasNumber, e.whole, e.fraction = true, max(e.whole, whole), max(e.fraction, width-whole)
	if a.bars != nil && column == a.bars.column && !a.isTotal(r) {
		if f := v.Float64(); !math.IsNaN(f) {
			e.low, e.high = min(e.low, f), max(e.high, f)
		}
	}
}

// fit narrows the widest text columns if that lets the table fit the terminal,
// and then gives each column, and the bars, a place.
func (a *alignedTable) fit() {
	room := a.options.Width
	if a.bars != nil {
		room -= gap + minBarWidth
	}
	limit := maxTextWidth
	if a.options.Width > 0 && a.widthWithin(minTextWidth) <= room {
		for a.widthWithin(limit) > room {
			limit--
		}
	}
	start := 0
	for i := range a.columns {
		column := &a.columns[i]
		column.start, column.width = start, column.widthWithin(limit)
		start += column.width + gap
	}
	if a.bars != nil {
		e := a.columns[a.bars.column]
		width := maxBarWidth
		if a.options.Width > 0 {
			width = min(max(a.options.Width-start, minBarWidth), maxBarWidth)
		}
		a.bars.fit(start, width, e.low, e.high)
	}
}

// widthWithin returns the table's width if no text column is wider than limit.
func (a *alignedTable) widthWithin(limit int) int {
	width := -gap
	for i := range a.columns {
		width += gap + a.columns[i].widthWithin(limit)
	}
	return width
}

func (e *extent) widthWithin(limit int) int {
	if e.numeric() {
		return e.width
	}
	return min(e.width, limit)
}

// wholeWidth returns the width of a number up to its point.
func wholeWidth(number []byte) int {
	if point := bytes.IndexByte(number, '.'); point >= 0 {
		number = number[:point]
	}
	return displayWidth(number)
}

// displayWidth returns how many terminal columns escaped text takes.
func displayWidth(text []byte) int {
	// The characters before the combining marks, U+0300, each take one column.
	const firstByteOfMarks = 0xcc
	total := 0
	for _, c := range text {
		if c >= firstByteOfMarks {
			return clustersWidth(text)
		}
		if utf8.RuneStart(c) {
			total++
		}
	}
	return total
}

func clustersWidth(text []byte) int {
	total := 0
	for state := -1; len(text) > 0; {
		var width int
		_, text, width, state = uniseg.FirstGraphemeCluster(text, state)
		total += width
	}
	return total
}
