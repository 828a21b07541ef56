package worker

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/format"
	"github.com/rowfold/rowfold/internal/union"
	"github.com/rowfold/rowfold/worker/internal/ledger"
)

// A program that is not told of rotation writes no new header, so each log's
// latest is kept for those of its files that have none.

// errHeaderPending has the inputs of a pass read one by one.
var errHeaderPending = errors.New("the file before this one may have a newer header")

// keepHeader remembers how an input was read, or forgets a header that no longer applies.
func (t *tracker) keepHeader(r *resumed) {
	if r.file == nil || r.match.Known() && r.header != nil { // an old file that grows has no newer header
		return
	}
	switch l := r.layout; {
	case l.IsTable() && l.Header:
		t.headers[ledger.Path(r.file.log)] = &union.Header{Names: l.Names, Delimiter: l.Delimiter}
	case l.SelfNamed():
		delete(t.headers, ledger.Path(r.file.log))
	}
}

// bind finds how to read an input, with its log's header if it has none of its own.
func (f *feeder) bind(place int, head detect.Preview) (detect.Reading, error) {
	own, err := f.binder.Bind(head)
	if f.resumed == nil {
		return own, err
	}
	r := f.resumed[place]
	unnamed := err != nil || own.Layout.Format == format.Lines || own.Layout.IsTable() && !own.Layout.Header
	if r.header != nil && unnamed {
		if place > 0 && shareALog(f.resumed[place-1:place+1]) {
			return own, errHeaderPending
		}
		if inherited, ok := f.bindWith(r.header, head); ok {
			own, err = inherited, nil
		}
	}
	r.layout = own.Layout
	return own, err
}

// bindWith reads an input under an earlier header, if its first line can be a row below that.
func (f *feeder) bindWith(header *union.Header, head detect.Preview) (_ detect.Reading, ok bool) {
	binder := f.binder
	hints := &binder.Hints
	if hints.Columns != nil || hints.NoHeader || hints.SkipLines > 0 {
		return detect.Reading{}, false
	}
	hints.Header, hints.Columns, hints.Delimiter = false, header.Names, header.Delimiter
	reading, err := binder.Bind(head)
	if err != nil || reading.Layout.Start > 0 {
		return reading, false
	}
	cells, _ := reading.Layout.Cells(nil, head.Head, 0)
	isName := func(cell []byte) bool {
		return len(cell) > 0 && slices.ContainsFunc(header.Names, func(name string) bool { return strings.EqualFold(name, string(cell)) })
	}
	reading.Notes = append(reading.Notes, fmt.Sprintf("it has no header, so its columns are taken to be %.60q as before", strings.Join(header.Names, ",")))
	return reading, len(cells) == len(header.Names) && !slices.ContainsFunc(cells, isName)
}

// shareALog says whether an input may need the header of one that is read with it.
func shareALog(inputs []*resumed) bool {
	for i := 1; i < len(inputs); i++ {
		if inputs[i].file.log == inputs[i-1].file.log {
			return true
		}
	}
	return false
}
