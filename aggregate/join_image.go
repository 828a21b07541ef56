package aggregate

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/lookup"
	"github.com/rowfold/rowfold/internal/wire"
)

// JoinImages is part of [partial.Plan]. Each query that joins has the number of the first
// that has the same table, and that one has the table's image.
func (r *run) JoinImages() (images []byte) {
	for _, p := range r.queries {
		if p.join == nil {
			continue
		}
		if !p.join.Table.HasImage() {
			return nil
		}
		first := slices.IndexFunc(r.queries, func(other *plan) bool { return other.join != nil && other.join.Table == p.join.Table })
		if images = wire.AppendUint(images, first); r.queries[first] == p {
			images = p.join.Table.AppendImage(images)
		}
	}
	return images
}

// UseJoinImages is part of [partial.Plan].
func (r *run) UseJoinImages(images []byte) error {
	from := wire.NewReader(images)
	for i, p := range r.queries {
		if p.join == nil {
			continue
		}
		if first := r.queries[from.UpTo(i)]; first != p {
			p.join, p.Join = first.join, first.Join
			continue
		}
		own := *p.join // here it may share its join with a query that has another image
		own.Table = &lookup.Table{Names: own.Table.Names}
		own.Table.UseImage(from)
		p.join, p.Join = &own, &own.Join
	}
	r.hasImages = true
	return from.Err()
}
