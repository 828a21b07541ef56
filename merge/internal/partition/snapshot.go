package partition

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/wire"
)

// A Snapshot is what a store held at one time. It can be read any number of times.
type Snapshot struct {
	// The Layout's Plan may be replaced by one that reads the same blocks.
	Layout Layout
	Budget Budget

	partitions int
	lists      []contents
}

func (s *Snapshot) lane(lane int) []contents { return s.lists[lane*s.partitions:][:s.partitions] }

// Cores is how many goroutines are worth reading the snapshot with.
func (s *Snapshot) Cores() int {
	const leastPerCore = 64 << 10 // bytes
	size := 0
	for _, c := range s.lists {
		size += c.bytes()
	}
	return min(s.Budget.Cores, size/leastPerCore+1)
}

// inParallel shares lists among the cores, and stops at the first error.
func (s *Snapshot) inParallel(lists []contents, work func(core int, u *uniter, i int) error) error {
	var next atomic.Int64
	errs := make([]error, s.Cores())
	share := func(core int) {
		u := &uniter{layout: s.Layout, budget: s.Budget}
		for i := int(next.Add(1) - 1); i < len(lists); i = int(next.Add(1) - 1) {
			if lists[i].bytes() == 0 {
				continue
			}
			if errs[core] = work(core, u, i); errs[core] != nil {
				next.Store(int64(len(lists)))
			}
		}
	}
	var running sync.WaitGroup
	for core := 1; core < len(errs); core++ {
		running.Go(func() { share(core) })
	}
	share(0)
	running.Wait()
	return cmp.Or(errs...)
}

// Each shows visit every group once, in tables that are valid during the call. The
// core is below Cores, and no two calls with the same one overlap. Distinct counts
// are right only in a snapshot from CountMembers.
func (s *Snapshot) Each(visit func(core int, t blocks.Table) error) error { return s.eachIn(0, visit) }

func (s *Snapshot) eachIn(lane int, visit func(core int, t blocks.Table) error) error {
	lists := s.lane(lane)
	return s.inParallel(lists, func(core int, u *uniter, i int) error {
		return u.unite(lane, lists[i], 0, func(t blocks.Table) error { return visit(core, t) })
	})
}

// CountMembers returns a snapshot with the members of each distinct counted into
// their groups. It is valid until release is called, which must be done after an error too.
func (s *Snapshot) CountMembers() (counted *Snapshot, release func(), err error) {
	if s.Layout.Plan.Lanes() == 1 {
		return s, func() {}, nil
	}
	sizes := NewStore(s.Layout, s.partitions, s.Budget.Secondary())
	err = s.withWriters(sizes, func(writers []*Writer) (err error) {
		for lane := 1; lane < s.Layout.Plan.Lanes() && err == nil; lane++ {
			err = s.eachIn(lane, func(core int, members blocks.Table) (err error) {
				w, end := writers[core], uint32(members.Len())+1
				for from := uint32(1); from < end && err == nil; from += blocks.MaxGroups {
					w.lanes()[0].CountMembers(members, from, min(from+blocks.MaxGroups, end))
					err = w.flushIfFull()
				}
				return err
			})
		}
		return err
	})
	counted = sizes.Snapshot()
	counted.Budget = s.Budget
	for i, c := range s.lane(0) {
		more := &counted.lists[i]
		*more = contents{slices.Concat(c.inMemory, more.inMemory), slices.Concat(c.onDisk, more.onDisk)}
	}
	return counted, sizes.Close, err
}

// withWriters gives work a writer for each core, and then flushes them.
func (s *Snapshot) withWriters(store *Store, work func([]*Writer) error) error {
	writers := make([]*Writer, s.Cores())
	for i := range writers {
		writers[i] = store.NewWriter()
	}
	err := work(writers)
	for i := 0; i < len(writers) && err == nil; i++ {
		err = writers[i].Flush()
	}
	return err
}

// CopyTo adds the groups to a store. The rewrite may be nil, and must be safe for concurrent use.
func (s *Snapshot) CopyTo(store *Store, rewrite blocks.Rewrite) error {
	return s.copyTo(store, inStore, rewrite)
}

// AddTo adds the groups to the store of another result, in which their inputs have other places.
func (s *Snapshot) AddTo(store *Store, places wire.Provenance) error {
	return s.copyTo(store, places, nil)
}

func (s *Snapshot) copyTo(store *Store, source wire.Provenance, rewrite blocks.Rewrite) error {
	return s.withWriters(store, func(writers []*Writer) error {
		return s.inParallel(s.lists, func(core int, u *uniter, i int) error {
			return s.lists[i].each(&u.read, func(b blocks.Block) error { return writers[core].Add(b, source, rewrite) })
		})
	})
}

// Encode hands write all the groups, as blocks of one partition. No two calls overlap.
func (s *Snapshot) Encode(write func(encoded []byte) error) error {
	var mutex sync.Mutex
	return s.inParallel(s.lists, func(_ int, u *uniter, i int) error {
		return u.compact(i/s.partitions, s.lists[i], func(encoded []byte, _ int) error {
			mutex.Lock()
			defer mutex.Unlock()
			return write(encoded)
		})
	})
}
