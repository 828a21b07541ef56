package union

import (
	"cmp"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/wire"
)

// Compact is part of [partial.Union]. Blocks on disk are never united where they lie, so a
// Union that is given the same keys again and again needs this. Nothing may be finishing or saving u meanwhile.
func (u *Union) Compact() (err error) {
	u.whole.Lock()
	defer u.whole.Unlock()
	for i := 0; i < len(u.queries) && err == nil; i++ {
		q := u.queries[i]
		old := q.store
		q.store = u.newStore(q.plan)
		w := q.store.NewWriter()
		err = old.Snapshot().Encode(func(encoded []byte) (err error) {
			for r := wire.NewReader(encoded); r.Len() > 0 && err == nil; {
				err = w.Add(blocks.ReadBlock(r), wire.Provenance{Version: wire.Version}, nil)
			}
			return err
		})
		err = cmp.Or(err, w.Flush())
		old.Close()
	}
	return err
}
