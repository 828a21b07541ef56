package fold

import (
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/partial"
)

// A sink is one query's end of a pipeline: it groups the rows that passed the filter, and folds them.
type sink struct {
	pipe   *pipeline
	into   *tables
	places []int // of the query's fields among the pipeline's

	key      eval.Texts     // nil without keys
	keysRead []stat.Reading // by key: how this input writes numbers
	feeds    []stat.Feed
	narrow   *narrowFold // nil unless it can stand in for the feeds

	// For the current batch.
	folds    []func(groups []uint32)
	groups   []uint32
	faults   []eval.Fault
	goodKeys batch.Column
	bad      []partial.Reject // in order, with the pipeline's
}

// newSink compiles a query's keys and statistics, and calls blame with the source of each.
func (p *pipeline) newSink(into *tables, blame func(source string)) *sink {
	k, s := &sink{pipe: p, into: into}, into.spec
	var cells []eval.Texts
	for _, key := range s.Keys {
		cells = append(cells, compileKey(&p.Program, key.Expr))
		blame(key.Source)
	}
	if len(cells) > 0 {
		k.key = joinKeys(p.Kernel, cells)
	}
	for i, n := range s.Result.Needs {
		k.feeds = append(k.feeds, n.Compile(stat.Rows{Program: &p.Program, Positions: p.positions, Read: &into.census.read[i]}, into.tallies[i]))
		blame(n.Source)
	}
	k.narrow = newNarrowFold(k, s.Result.Needs)
	return k
}

// finishCompiling waits for the rest of the pipeline, which may add fields and ask for their decimal marks.
func (k *sink) finishCompiling() {
	for _, key := range k.into.spec.Keys {
		k.keysRead = append(k.keysRead, stat.KeyReading(k.pipe.KeyNotation(key.Expr)))
	}
	k.places = placesOf(k.into.spec.Fields, k.pipe.Fields)
}

// fold decodes, groups and folds the rows that the pipeline has kept, and returns how many were good.
// So many of the pipeline's faults are every query's.
func (k *sink) fold(b *batch.Batch, rows, sharedFaults int) int {
	p := k.pipe
	k.bad = append(k.bad[:0], p.bad...)
	defer func() { sortRejects(k.bad) }()
	if rows == 0 {
		return 0
	}
	var keys *batch.Column
	if k.key != nil {
		keys = k.key()
	}
	for i, read := range k.keysRead {
		k.into.census.read[len(k.feeds)+i] |= read
	}
	k.folds = k.folds[:0]
	for _, feed := range k.feeds {
		k.folds = append(k.folds, feed())
	}
	if k.narrow != nil && len(p.Faults) == 0 && k.narrow.fold(k.into, keys) {
		return rows
	}

	k.faults, p.Faults = eval.FirstFaults(append(k.faults[:0], p.Faults...)), p.Faults[:sharedFaults]
	for _, fault := range k.faults {
		row := uint32(fault.Row)
		if p.where != nil {
			row = p.kept[row]
		}
		k.bad = append(k.bad, rejected(b, b.Starts[row], b.Ends[row], fault.Err))
	}
	// Bad rows are folded into group 0, which nobody reads. That is done even if all
	// rows are bad, so that the decimals which tallies note do not depend on the cuts.
	if len(k.faults) == rows {
		k.groups = batch.Sized(k.groups, rows)
		k.into.growTallies()
	} else {
		k.groups = k.into.group(k.withoutBadKeys(keys), rows, k.groups)
	}
	for _, fault := range k.faults {
		k.groups[fault.Row] = 0
	}
	for _, fold := range k.folds {
		fold(k.groups)
	}
	return rows - len(k.faults)
}

// withoutBadKeys gives each bad row the key of a good one, so that it starts no group.
// It works on a copy, since another query may read the same column.
func (k *sink) withoutBadKeys(keys *batch.Column) *batch.Column {
	if keys == nil || len(k.faults) == 0 {
		return keys
	}
	good := 0
	for good < len(k.faults) && k.faults[good].Row == good {
		good++
	}
	out := &k.goodKeys
	out.Resize(len(keys.Lens))
	out.Text = keys.Text
	copy(out.Starts, keys.Starts)
	copy(out.Lens, keys.Lens)
	for _, fault := range k.faults {
		out.Starts[fault.Row], out.Lens[fault.Row] = keys.Starts[good], keys.Lens[good]
	}
	return out
}
