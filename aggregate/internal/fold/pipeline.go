package fold

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/partial"
)

// A pipeline is a query compiled for one kind of input and one set of tables.
type pipeline struct {
	eval.Program
	into *tables

	where eval.Numbers // nil without a filter
	key   eval.Texts   // nil without keys
	feeds []stat.Feed

	keysRead []stat.Reading // by key: how this input writes numbers

	narrow *narrowFold // nil unless it can stand in for the feeds

	unmatched func() int // nil without a join

	pairKeys *pairKeys // nil unless the rows are key;value

	// For the current batch.
	located
	kept   []uint32 // the rows that passed the filter
	folds  []func(groups []uint32)
	groups []uint32
	bad    []partial.Reject
}

func (s *Spec) newPipeline(settings eval.Settings, into *tables) (*pipeline, error) {
	settings.Zone, settings.Nulls = s.Zone, s.Nulls
	pipe := &pipeline{Program: eval.Program{Settings: settings, Evidence: into.census.evidence}, into: into}
	var mistake error
	blame := func(source string) {
		if mistake == nil && pipe.Err != nil {
			mistake = &syntax.Error{Source: source, Pos: pipe.Err.Pos, Msg: pipe.Err.Msg}
		}
	}

	if s.Join != nil {
		pipe.unmatched = pipe.Join(s.Join)
		blame(s.JoinSource)
	}
	var cells []eval.Texts
	for _, key := range s.Keys {
		cells = append(cells, compileKey(&pipe.Program, key.Expr))
		blame(key.Source)
	}
	if len(cells) > 0 {
		pipe.key = joinKeys(settings.Kernel, cells)
	}
	for i, n := range s.Result.Needs {
		pipe.feeds = append(pipe.feeds, n.Compile(stat.Rows{Program: &pipe.Program, Positions: pipe.positions, Read: &into.census.read[i]}, into.tallies[i]))
		blame(n.Source)
	}
	pipe.narrow = newNarrowFold(pipe, s.Result.Needs)
	if s.Where.Expr != nil {
		pipe.Unshare() // or the decimals of filtered rows would count
		pipe.where = pipe.Condition(s.Where.Expr)
		blame(s.Where.Source)
		for i := range pipe.Fields {
			pipe.Fields[i].Numeric = false // decoding waits for the filter
		}
	}
	for _, key := range s.Keys { // by now, any mark that the query needs has been asked for
		pipe.keysRead = append(pipe.keysRead, stat.KeyReading(pipe.KeyNotation(key.Expr)))
	}
	return pipe, mistake
}

// fold takes a batch through the stages after split, and returns its bad rows in order.
func (p *pipeline) fold(b *batch.Batch) []partial.Reject {
	p.bad = p.bad[:0]
	for _, row := range b.Bad {
		p.reject(b, row.Start, row.End, errors.New(row.Cause))
		p.bad[len(p.bad)-1].Fatal = row.Fatal
	}
	census := p.into.census
	for i := range b.Columns {
		census.found[i] = census.found[i] || b.Columns[i].Found
	}
	known := p.into.keys.Len()
	census.rows.Read += int64(b.Rows() + len(b.Bad) + b.Filtered)
	census.rows.Filtered += int64(b.Filtered)

	if rows := b.Rows(); rows > 0 {
		p.Load(b)
		p.Survey(b, p.where != nil)
		if p.unmatched != nil {
			census.unmatched += int64(p.unmatched())
		}
		if p.where != nil {
			rows = p.filter(b)
		}
		if rows > 0 {
			census.rows.Used += int64(p.aggregate(b, rows))
		}
	}
	if p.pairKeys != nil {
		p.checkPairKeys(b, known)
	}
	census.rows.Skipped += int64(len(p.bad))
	slices.SortFunc(p.bad, func(a, b partial.Reject) int { return cmp.Compare(a.Offset, b.Offset) })
	p.EndSurvey(func(row uint32) bool {
		_, isBad := slices.BinarySearchFunc(p.bad, b.Offset+int(b.Starts[row]), func(bad partial.Reject, offset int) int { return bad.Offset - offset })
		return isBad
	})
	return p.bad
}

// filter narrows the batch to the rows that pass, and returns how many they are.
func (p *pipeline) filter(b *batch.Batch) int {
	truths := p.where().Ints
	kept, n := batch.Sized(p.kept, len(truths)), 0
	for row, truth := range truths {
		kept[n] = uint32(row)
		n += int(truth & 1)
	}
	for _, fault := range p.faults() {
		p.reject(b, b.Starts[fault.Row], b.Ends[fault.Row], fault.Err)
		if at, found := slices.BinarySearch(kept[:n], uint32(fault.Row)); found {
			n = len(slices.Delete(kept[:n], at, at+1))
		}
	}
	p.into.census.rows.Filtered += int64(len(truths) - n - len(p.Faults))
	p.kept = kept[:n]
	p.Keep(p.kept)
	return n
}

// aggregate decodes, groups and folds the rows, and returns how many were good.
func (p *pipeline) aggregate(b *batch.Batch, rows int) int {
	var keys *batch.Column
	if p.key != nil {
		keys = p.key()
	}
	for i, read := range p.keysRead {
		p.into.census.read[len(p.feeds)+i] |= read
	}
	p.folds = p.folds[:0]
	for _, feed := range p.feeds {
		p.folds = append(p.folds, feed())
	}

	if p.narrow != nil && len(p.Faults) == 0 && p.narrow.fold(p.into, keys) {
		return rows
	}

	faults, good := p.faults(), 0
	for _, fault := range faults {
		row := uint32(fault.Row)
		if p.where != nil {
			row = p.kept[row]
		}
		p.reject(b, b.Starts[row], b.Ends[row], fault.Err)
		if fault.Row == good {
			good++
		}
	}
	// A bad row must start no group, so it borrows a good row's key. It is then
	// folded into group 0, which nobody reads. That is done even if all rows are
	// bad, so that the decimals which tallies note do not depend on the cuts.
	if good == rows {
		p.groups = batch.Sized(p.groups, rows)
		p.into.growTallies()
	} else {
		if keys != nil {
			for _, fault := range faults {
				keys.Starts[fault.Row], keys.Lens[fault.Row] = keys.Starts[good], keys.Lens[good]
			}
		}
		p.groups = p.into.group(keys, rows, p.groups)
	}
	for _, fault := range faults {
		p.groups[fault.Row] = 0
	}
	for _, fold := range p.folds {
		fold(p.groups)
	}
	return rows - len(faults)
}

// faults returns the first fault of each row that has any, in order.
func (p *pipeline) faults() []eval.Fault {
	p.Faults = eval.FirstFaults(p.Faults)
	return p.Faults
}

func (p *pipeline) reject(b *batch.Batch, start, end uint32, cause error) {
	if lines := 1 + bytes.Count(b.Text[start:end], []byte("\n")); lines > 1 {
		cause = fmt.Errorf("%w, in a record of %d lines", cause, lines)
	}
	p.bad = append(p.bad, partial.Reject{Offset: b.Offset + int(start), Text: b.Text[start:end], Cause: cause})
}
