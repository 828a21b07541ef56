package fold

import (
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/partial"
)

// outcomes works out what became of a batch's rows in a run of several queries.
type outcomes struct {
	bad  []partial.Reject
	kept []bool // by row: whether any filter kept it
}

// unite counts the rows as [RunCensus.Rows] says, and returns those that are bad for any query, once each.
func (o *outcomes) unite(b *batch.Batch, pipelines []*pipeline) (partial.Rows, []partial.Reject) {
	o.bad = o.bad[:0]
	for _, p := range pipelines {
		for _, k := range p.sinks {
			o.bad = append(o.bad, k.bad...)
		}
	}
	sortRejects(o.bad)
	o.bad = slices.CompactFunc(o.bad, func(a, b partial.Reject) bool { return a.Offset == b.Offset })

	rows := partial.Rows{Read: int64(b.Rows() + len(b.Bad) + b.Filtered), Filtered: int64(b.Filtered)}
	keepsAll := slices.ContainsFunc(pipelines, func(p *pipeline) bool { return p.where == nil || p.readsEach })
	if keepsAll && len(o.bad) == 0 || b.Rows() == 0 {
		rows.Used = int64(b.Rows())
	} else {
		o.markKept(b, pipelines)
		for row, kept := range o.kept {
			switch {
			case len(o.bad) > 0 && isAmong(o.bad, b, row):
			case kept || keepsAll:
				rows.Used++
			default:
				rows.Filtered++
			}
		}
	}
	rows.Skipped = rows.Read - rows.Used - rows.Filtered
	return rows, o.bad
}

func (o *outcomes) markKept(b *batch.Batch, pipelines []*pipeline) {
	o.kept = batch.Sized(o.kept, b.Rows())
	clear(o.kept)
	for _, p := range pipelines {
		if p.readsEach {
			continue
		}
		for _, row := range p.kept {
			o.kept[row] = true
		}
	}
}
