package partial

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/source"
)

// Findings are what some records of one input have shown, and the user should know.
type Findings struct {
	Found  []bool // by the query's fields; nil until there is a row
	Prose  int64  // lines that are rows with no fields
	Passed int64  // lines that are other messages of the program that wrote the log
}

// AddBatch takes in the findings of one batch.
func (f *Findings) AddBatch(b *batch.Batch) {
	f.Prose, f.Passed = f.Prose+int64(b.Prose), f.Passed+int64(b.Passed)
	if b.Rows() == 0 {
		return
	}
	if f.Found == nil {
		f.Found = make([]bool, len(b.Columns))
	}
	for i := range b.Columns {
		f.Found[i] = f.Found[i] || b.Columns[i].Found
	}
}

// Add takes in the findings of another part of the input.
func (f *Findings) Add(other Findings) {
	f.Prose, f.Passed = f.Prose+other.Prose, f.Passed+other.Passed
	if f.Found == nil {
		f.Found = slices.Clone(other.Found)
	}
	for i, found := range other.Found {
		f.Found[i] = f.Found[i] || found
	}
}

// Warnings tells of the lines of an input that are in no row.
func (f *Findings) Warnings(facts source.Facts) []string {
	var warnings []string
	if facts.Banner > 0 {
		warnings = append(warnings, fmt.Sprintf("passed over %s above the first record", english.Plural(facts.Banner, "line", "")))
	}
	if f.Passed > 0 {
		warnings = append(warnings, fmt.Sprintf("passed over %s of %s", english.Plural(int(f.Passed), "line", ""), facts.OtherLines))
	}
	return warnings
}

// Notes words the other findings of a whole input.
func (f *Findings) Notes(p Plan) (notes []string) {
	if f.Prose > 0 {
		notes = append(notes, fmt.Sprintf("counted %s with no key=value among the rows, with no fields", english.Plural(int(f.Prose), "line", "")))
	}
	for i, found := range f.Found {
		if !found {
			notes = append(notes, fmt.Sprintf("no record has the field %s", p.Fields()[i]))
		}
	}
	return notes
}
