package aggregate

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/split"
)

// A Description tells what the start of an input holds.
type Description struct {
	Layout split.Layout
	Rows   int // how many were looked at
	Fields []FieldInfo
}

// A FieldInfo describes one field.
type FieldInfo struct {
	Name     string // as a query spells it
	Type     string // text, number, time or duration; empty if no row has a value
	Present  int    // in how many rows it has a value
	Distinct int
	Samples  []string // its first few distinct values
}

// Describe looks at the rows in an input's head.
func Describe(layout split.Layout, head []byte, whole bool) Description {
	const samples = 3
	fields := fieldsOf(layout, head)
	d := Description{Layout: layout, Fields: make([]FieldInfo, len(fields))}
	censuses, seen := make([]eval.Census, len(fields)), make([]map[string]bool, len(fields))
	for i, field := range fields {
		d.Fields[i].Name, seen[i] = field.String(), map[string]bool{}
	}
	d.Rows = sample(layout, fields, head, whole, len(head), func(i int, cell []byte) {
		info := &d.Fields[i]
		info.Present++
		censuses[i].Add(cell, layout.Mark)
		if !seen[i][string(cell)] && len(info.Samples) < samples {
			info.Samples = append(info.Samples, string(cell))
		}
		seen[i][string(cell)] = true
	})
	for i := range d.Fields {
		if d.Fields[i].Distinct = len(seen[i]); len(seen[i]) > 0 {
			d.Fields[i].Type = censuses[i].String()
		}
	}
	return d
}

func fieldsOf(layout split.Layout, head []byte) (fields []field.Field) {
	if layout.SelfNamed() {
		for _, seen := range split.Survey(layout, head) {
			fields = append(fields, seen.Field)
		}
		return fields
	}
	for i, name := range layout.Names {
		f := field.Field{Path: []field.Step{{Name: name}}}
		if column, _ := layout.Column(f); column != i || name == "" || name == fmt.Sprint("$", i+1) {
			f = field.Field{Position: i + 1}
		}
		fields = append(fields, f)
	}
	return fields
}

var errEnough = errors.New("enough rows")

// sample calls use with the cells of up to so many of the head's good rows, but
// for empty ones, and returns how many rows that was.
func sample(layout split.Layout, fields []field.Field, head []byte, whole bool, limit int, use func(field int, cell []byte)) (rows int) {
	scanner, err := split.New(layout, fields, kernel.Auto)
	if err != nil {
		return 0
	}
	if !whole {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	text := head[min(layout.Start, len(head)):]
	_, _ = scanner.Scan(text, len(text), func(b *batch.Batch) error { // the run itself reports any fault
		for row := range min(b.Rows(), limit-rows) {
			for i := range b.Columns {
				if cell := b.Columns[i].Cell(row); len(cell) > 0 {
					use(i, cell)
				}
			}
			rows++
		}
		if rows == limit {
			return errEnough
		}
		return nil
	})
	return rows
}

// Suggest returns a query that is likely to say something about the input: by
// the text that repeats most usefully, of the number that varies most.
func (d Description) Suggest() Query {
	var key, measure, clock *FieldInfo
	keyRank := func(f *FieldInfo) int {
		if f.Distinct < 2 || f.Distinct > max(f.Present/2, 2) {
			return 0
		}
		return f.Present - f.Distinct
	}
	for i := range d.Fields {
		switch f := &d.Fields[i]; {
		case f.Type == "text" && (key == nil || keyRank(f) > keyRank(key)):
			key = f
		case (f.Type == "number" || f.Type == "duration") && !looksLikeID(f.Name) && (measure == nil || f.Distinct > measure.Distinct):
			measure = f
		case f.Type == "time" && clock == nil:
			clock = f
		}
	}
	q := Query{Stats: []string{"count"}}
	if clock != nil && (key == nil || keyRank(key) == 0) {
		q.By = []string{"bucket(" + clock.Name + ",'1h')"}
	} else if key != nil {
		q.By = []string{key.Name}
	}
	if measure != nil {
		value := measure.Name
		if measure.Type == "duration" {
			value = "ms(" + value + ")"
		}
		q.Stats[0] += ",mean(" + value + "),p99(" + value + ")"
	}
	return q
}

func looksLikeID(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "id") || slices.Contains([]string{"ts", "time", "timestamp", "port"}, name)
}
