package merge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/wire"
)

// Statistics such as first and last know a row by the place of its input and its offset
// there. Each result numbers its inputs from 0, so merging must give them new places.

// place records the origin of the named result, and returns the places of its inputs. They
// come after those of the results before it, unless other ranges or shards of them are there.
func (m *Merger) place(name string, next saved.Origin) (wire.Provenance, error) {
	merged := &handle.Get(m.total).Origin
	to := wire.Provenance{Version: wire.Version, FirstInput: m.groups.Inputs()}
	var conflict error
	if len(merged.Shards) > 0 && len(next.Shards) > 0 {
		to.FirstInput = merged.FirstOfShards
		unsharded := func(in saved.CountedInput) bool { return in.Digest == "" }
		if m.pastShards || slices.ContainsFunc(next.Inputs, unsharded) {
			conflict = errors.New("another result comes between the shards of a run: merge the shards one after another")
		}
	}

	ranged := slices.DeleteFunc(slices.Clone(next.Inputs), func(in saved.CountedInput) bool { return m.origins.rangesOf(in) == nil })
	slices.SortFunc(ranged, func(a, b saved.CountedInput) int { return cmp.Compare(a.Ranges.Place, b.Ranges.Place) })
	for i, in := range ranged {
		to.Shared = append(to.Shared, m.origins.rangesOf(in).Place)
		if in.Ranges.Place != int64(i) || i > 0 && to.Shared[i] < to.Shared[i-1] {
			conflict = fmt.Errorf("two results have ranges of %s, but not after the same inputs: merge the ranges of one input before those of the next", in.Name)
		}
	}

	if len(merged.Shards) == 0 && len(next.Shards) > 0 {
		merged.FirstOfShards = to.Place(next.FirstOfShards)
	}
	if err := m.origins.add(merged, name, next, to); err != nil {
		return to, err
	}
	if last := len(next.Inputs) - 1; last >= 0 && len(merged.Shards) > 0 && next.Inputs[last].Digest == "" {
		m.pastShards = true
	}
	dependsOnOrder := func(p partial.Plan) bool { return p.Result().DependsOnOrder() }
	if conflict != nil && slices.ContainsFunc(handle.Get(m.total.Plan()).Queries(), dependsOnOrder) {
		return to, fmt.Errorf("the query depends on the order of the inputs, and %w", conflict)
	}
	return to, nil
}
