package partition

import "github.com/rowfold/rowfold/internal/blocks"

// copyInOrder is CopyTo on one goroutine. Every call shows rewrite the same keys in the same order.
func (s *Snapshot) copyInOrder(store *Store, rewrite blocks.Rewrite) error {
	serial := *s
	serial.Budget.Cores = 1
	return serial.CopyTo(store, rewrite)
}

// EachKey shows visit the key of every group and of every member of a distinct, as often
// as the snapshot holds it. No two calls overlap.
func (s *Snapshot) EachKey(visit func(key []byte)) error {
	unused := NewStore(s.Layout, 1, s.Budget.Secondary())
	defer unused.Close()
	return s.copyInOrder(unused, func(dst, key []byte) ([]byte, bool) {
		visit(key)
		return dst, false
	})
}

// Regroup returns a snapshot with the groups under new keys. It calls rewrite just as EachKey
// calls visit, with the same keys in the same order. The snapshot is valid until release
// is called, which must be done after an error too.
func (s *Snapshot) Regroup(rewrite blocks.Rewrite) (regrouped *Snapshot, release func(), err error) {
	store := NewStore(s.Layout, s.partitions, s.Budget.Secondary())
	err = s.copyInOrder(store, rewrite)
	regrouped = store.Snapshot()
	regrouped.Budget = s.Budget
	return regrouped, store.Close, err
}
