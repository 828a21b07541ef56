package fold

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/partial"
)

// A pipeline is the queries that keep the same rows, compiled together for one kind of input.
// It filters a batch, and hands what is left to a sink for each query.
type pipeline struct {
	eval.Program
	places    []int // of its fields among the run's
	readsEach bool

	where     eval.Numbers // nil without a filter
	unmatched func() int   // nil without a join
	pairKeys  *pairKeys    // nil unless the rows are key;value
	sinks     []*sink

	// For the current batch.
	located
	view batch.Batch      // with only the pipeline's columns
	lens [][]uint32       // their lengths, if the program will blank some cells
	kept []uint32         // the rows that passed the filter
	bad  []partial.Reject // for every query
}

func newPipeline(settings eval.Settings, queries []*tables) (*pipeline, error) {
	s := queries[0].spec
	settings.Zone, settings.Now, settings.Nulls = s.Zone, s.Now, s.Nulls
	p := &pipeline{Program: eval.Program{Settings: settings}, readsEach: s.readsEach()}
	var mistake error
	blame := func(source string) {
		if mistake == nil && p.Err != nil {
			mistake = &syntax.Error{Source: source, Pos: p.Err.Pos, Msg: p.Err.Msg}
		}
	}

	if s.Join != nil {
		p.unmatched = p.Join(s.Join)
		blame(s.JoinSource)
	}
	for _, into := range queries {
		p.sinks = append(p.sinks, p.newSink(into, blame))
	}
	if s.Where.Expr != nil {
		p.Unshare() // or the decimals of filtered rows would count
		p.where = p.Condition(s.Where.Expr)
		blame(s.Where.Source)
		for i := range p.Fields {
			p.Fields[i].Numeric = false // decoding waits for the filter
		}
	}
	for _, k := range p.sinks {
		k.finishCompiling()
	}
	return p, mistake
}

// fold takes a batch that starts at that position through the stages after split.
func (p *pipeline) fold(b *batch.Batch, at tally.Position) {
	b = p.pickColumns(b)
	p.first, p.starts, p.bad = at, b.Starts, p.bad[:0]
	for _, row := range b.Bad {
		p.bad = append(p.bad, rejected(b, row.Start, row.End, errors.New(row.Cause)))
		p.bad[len(p.bad)-1].Fatal = row.Fatal
	}
	known := p.sinks[0].into.keys.Len()

	rows, filtered, unmatched := b.Rows(), b.Filtered, 0
	if rows > 0 {
		p.Load(b)
		p.Survey(b, p.where != nil)
		if p.unmatched != nil {
			unmatched = p.unmatched()
		}
		if p.where != nil {
			rows = p.filter(b)
			filtered += b.Rows() - rows - (len(p.bad) - len(b.Bad))
		}
	}
	shared := len(p.Faults) // those of a join's keys
	for _, k := range p.sinks {
		used := k.fold(b, rows, shared)
		census := k.into.census
		census.unmatched += int64(unmatched)
		census.rows = census.rows.Plus(partial.Rows{
			Read: int64(b.Rows() + len(b.Bad) + b.Filtered), Used: int64(used), Filtered: int64(filtered), Skipped: int64(len(k.bad)),
		})
	}
	if p.pairKeys != nil {
		p.checkPairKeys(b, known)
	}
	p.EndSurvey(func(row uint32) bool {
		return slices.ContainsFunc(p.sinks, func(k *sink) bool { return isAmong(k.bad, b, int(row)) })
	})
	for _, k := range p.sinks {
		for i, place := range k.places {
			census := k.into.census
			census.found[i] = census.found[i] || b.Columns[place].Found
			census.evidence[i] |= p.Evidence[place]
		}
	}
}

// pickColumns returns the batch with the pipeline's own columns, in its own order.
func (p *pipeline) pickColumns(b *batch.Batch) *batch.Batch {
	columns := p.view.Columns[:0]
	p.lens = batch.Sized(p.lens, len(p.places))
	for i, place := range p.places {
		c := b.Columns[place]
		if !p.Nulls.Empty() { // another pipeline must still see those cells
			p.lens[i] = batch.Sized(p.lens[i], len(c.Lens))
			copy(p.lens[i], c.Lens)
			c.Lens = p.lens[i]
		}
		columns = append(columns, c)
	}
	p.view = *b
	p.view.Columns = columns
	if b.Again != p.readsEach { // they are not its rows
		p.view.Starts, p.view.Ends = nil, nil
	}
	return &p.view
}

// filter narrows the batch to the rows that pass, and returns how many they are.
func (p *pipeline) filter(b *batch.Batch) int {
	truths := p.where().Ints
	kept, n := batch.Sized(p.kept, len(truths)), 0
	for row, truth := range truths {
		kept[n] = uint32(row)
		n += int(truth & 1)
	}
	for _, fault := range eval.FirstFaults(p.Faults) {
		p.bad = append(p.bad, rejected(b, b.Starts[fault.Row], b.Ends[fault.Row], fault.Err))
		if at, found := slices.BinarySearch(kept[:n], uint32(fault.Row)); found {
			n = len(slices.Delete(kept[:n], at, at+1))
		}
	}
	p.kept = kept[:n]
	p.Keep(p.kept)
	return n
}

func rejected(b *batch.Batch, start, end uint32, cause error) partial.Reject {
	if lines := 1 + bytes.Count(b.Text[start:end], []byte("\n")); lines > 1 {
		cause = fmt.Errorf("%w, in a record of %d lines", cause, lines)
	}
	return partial.Reject{Offset: b.Offset + int(start), Text: b.Text[start:end], Cause: cause}
}

func sortRejects(bad []partial.Reject) {
	slices.SortStableFunc(bad, func(a, b partial.Reject) int { return cmp.Compare(a.Offset, b.Offset) })
}

// isAmong says whether a row of a batch is one of some bad ones, which are in order.
func isAmong(bad []partial.Reject, b *batch.Batch, row int) bool {
	_, found := slices.BinarySearchFunc(bad, b.Offset+int(b.Starts[row]), func(r partial.Reject, offset int) int { return r.Offset - offset })
	return found
}
