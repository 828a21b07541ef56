package worker

import (
	"errors"

	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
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
	switch {
	case r.facts.Header != nil:
		t.headers[ledger.Path(r.file.log)] = r.facts.Header
	case r.facts.SelfNamed:
		delete(t.headers, ledger.Path(r.file.log))
	}
}

// bind finds how to read an input, with its log's header if it has none of its own.
func (f *feeder) bind(in *input) (source.Reading, error) {
	place, plan, needs := in.place, handle.Get(f.plan), f.needs
	own, err := plan.Bind(in.Input, needs)
	if f.resumed == nil {
		return own, err
	}
	r := f.resumed[place]
	unnamed := err != nil || own.Facts().Plain || own.Facts().Table && own.Facts().Header == nil
	if r.header != nil && unnamed {
		if place > 0 && shareALog(f.resumed[place-1:place+1]) {
			return own, errHeaderPending
		}
		needs.Header = r.header
		if inherited, unfit := plan.Bind(in.Input, needs); unfit == nil {
			own, err = inherited, nil
		}
	}
	if err == nil {
		r.facts = own.Facts()
	}
	return own, err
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
