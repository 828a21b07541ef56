// Package partition keeps groups as encoded blocks, by the hash of their keys, in
// memory or on disk. They are united one partition at a time, in a table that is
// small enough for the cache and is then used again.
package partition

import (
	"bytes"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
	"github.com/rowfold/rowfold/internal/wire"
	"github.com/rowfold/rowfold/merge/internal/spill"
)

// A Budget shares out the memory for a result.
type Budget struct {
	Space  *spill.Space
	Cores  int
	Blocks int64 // for the blocks that wait to be united
	Table  int64 // for each core's table, which may briefly take twice as much
	Sort   int64
}

// NewBudget shares out so much memory, where zero is no limit.
func NewBudget(memory int64, tempDir string) Budget {
	const leastPerCore, leastTable = 12 << 20, 128 << 10
	if memory == 0 {
		memory = math.MaxInt64
	}
	cores := max(min(int64(runtime.GOMAXPROCS(0)), memory/leastPerCore), 1)
	return Budget{&spill.Space{Dir: tempDir}, int(cores), memory / 2, max(memory/6/cores, leastTable), memory / 4}
}

// Secondary returns the budget of a store that is used while another is full.
func (b Budget) Secondary() Budget {
	b.Blocks /= 8
	return b
}

// A Layout is what a store's tables are made from.
type Layout struct {
	Plan   blocks.Plan
	Kernel kernel.Kernel
	Seed   uint64 // of the hash that picks a key's partition
}

func (l Layout) newTables() []blocks.Table { return l.Plan.NewTables(l.Kernel, l.Seed) }

// A Store holds the blocks of each partition of each lane. It is safe for concurrent use.
type Store struct {
	Layout     Layout
	Partitions int
	Budget     Budget

	lists   []list         // by lane, then by partition
	typical []atomic.Int64 // by lane: the groups in the last partition that was compacted
	held    atomic.Int64
	idle    chan *uniter // one for each core

	spilling sync.Mutex
	file     *spill.File
}

// A list is the blocks of one partition.
type list struct {
	mutex sync.Mutex
	contents

	// Of the blocks in memory.
	size, entries int
	compacted     int // their size when they were last compacted
}

// contents are runs of whole blocks, which never change.
type contents struct {
	inMemory [][]byte
	onDisk   []spill.Extent
}

// NewStore returns an empty store.
func NewStore(layout Layout, partitions int, budget Budget) *Store {
	s := &Store{Layout: layout, Partitions: partitions, Budget: budget, file: budget.Space.NewFile()}
	s.lists, s.typical = make([]list, layout.Plan.Lanes()*partitions), make([]atomic.Int64, layout.Plan.Lanes())
	s.idle = make(chan *uniter, budget.Cores)
	for range budget.Cores {
		s.idle <- &uniter{layout: layout, budget: budget}
	}
	return s
}

// Close gives back the store's space on disk.
func (s *Store) Close() { s.file.Close() }

// Add takes a copy of blocks that were encoded for the store's seed and partitions.
func (s *Store) Add(encoded []byte) error { return s.add(encoded, false) }

// Take is Add, but may keep encoded, which must then be left alone.
func (s *Store) Take(encoded []byte) error { return s.add(encoded, true) }

// An arrival is the blocks for one list.
type arrival struct {
	framed        [][]byte
	size, entries int
}

func (s *Store) add(encoded []byte, mayKeep bool) error {
	arrivals := make([]arrival, len(s.lists))
	r := wire.NewReader(encoded)
	for r.Len() > 0 {
		b := blocks.ReadBlock(r)
		// Each frame says where the next one is, so without this they would come from memory one by one.
		const ahead = 4 << 10
		if rest := r.Rest(); len(b.Framed) < ahead/2 && len(rest) > ahead {
			prefetchStart(rest[ahead-len(b.Framed) : ahead])
		}
		if b.Lane >= len(s.typical) || b.Partition >= s.Partitions {
			return wire.ErrDamaged
		}
		a := &arrivals[b.Lane*s.Partitions+b.Partition]
		a.framed, a.size, a.entries = append(a.framed, b.Framed), a.size+len(b.Framed), a.entries+b.Len()
	}
	if r.Err() != nil {
		return r.Err()
	}
	keep := mayKeep && s.isWorthKeeping(arrivals, len(encoded))
	for i, a := range arrivals {
		if len(a.framed) == 0 {
			continue
		}
		if !keep {
			a.framed = append(a.framed[:0], bytes.Join(a.framed, nil))
		}
		if err := s.addTo(i, a); err != nil {
			return err
		}
	}
	return s.spillIfFull()
}

// isWorthKeeping says whether blocks should stay where they came, and not be copied.
// That memory is free only once every list has let go of them, which the budget does
// not see. So there must be room to spare, and the lists must fill at much the same rate.
func (s *Store) isWorthKeeping(arrivals []arrival, size int) bool {
	const leastSize = 2 << 20
	if size < leastSize || s.held.Load() > s.Budget.Blocks/4 {
		return false
	}
	large := 0
	for _, a := range arrivals {
		if a.size > 2*size/s.Partitions {
			large += a.size
		}
	}
	return large < size/4
}

// addTo lets a partition's blocks pile up until its groups have come several times
// over, and then compacts them. All partitions have about as many groups, so where
// keys do not repeat, one of them finds that out for the rest.
func (s *Store) addTo(place int, a arrival) error {
	const repeats, slack = 6, 8 << 10
	l, lane := &s.lists[place], place/s.Partitions
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.inMemory, l.size, l.entries = append(l.inMemory, a.framed...), l.size+a.size, l.entries+a.entries
	s.held.Add(int64(a.size))
	if l.size == a.size || l.size < 2*l.compacted+slack || int64(l.entries) < repeats*s.typical[lane].Load() {
		return nil
	}

	u := <-s.idle
	defer func() { s.idle <- u }()
	old := contents{inMemory: l.inMemory}
	s.held.Add(-int64(l.size))
	l.inMemory, l.size, l.entries = nil, 0, 0
	err := u.compact(lane, old, func(encoded []byte, entries int) error {
		l.inMemory, l.size, l.entries = append(l.inMemory, bytes.Clone(encoded)), l.size+len(encoded), l.entries+entries
		return nil
	})
	l.compacted = l.size
	s.held.Add(int64(l.size))
	s.typical[lane].Store(int64(l.entries))
	return err
}

func (s *Store) spillIfFull() error {
	const extentSize = 256 << 10
	if s.held.Load() <= s.Budget.Blocks {
		return nil
	}
	s.spilling.Lock()
	defer s.spilling.Unlock()
	if s.held.Load() <= s.Budget.Blocks {
		return nil
	}
	var buffer []byte
	spillList := func(l *list) error {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		for i, encoded := range l.inMemory {
			buffer = append(buffer, encoded...)
			if len(buffer) >= extentSize || i == len(l.inMemory)-1 {
				extent, err := s.file.Append(buffer)
				if err != nil {
					return err
				}
				l.onDisk, buffer = append(l.onDisk, extent), buffer[:0]
			}
		}
		s.held.Add(-int64(l.size))
		l.inMemory, l.size, l.entries, l.compacted = nil, 0, 0, 0
		return nil
	}
	for i := range s.lists {
		if err := spillList(&s.lists[i]); err != nil {
			return err
		}
	}
	return nil
}

// Snapshot returns what the store holds now. It is valid until the store is closed.
func (s *Store) Snapshot() *Snapshot {
	snapshot := &Snapshot{Layout: s.Layout, Budget: s.Budget, partitions: s.Partitions, lists: make([]contents, len(s.lists))}
	for i := range s.lists {
		l := &s.lists[i]
		l.mutex.Lock()
		snapshot.lists[i] = contents{slices.Clip(l.inMemory), slices.Clip(l.onDisk)}
		l.mutex.Unlock()
	}
	return snapshot
}

// each calls visit with every block. Those on disk are read into the buffer.
func (c contents) each(buffer *[]byte, visit func(blocks.Block) error) (err error) {
	visitAll := func(encoded []byte) (err error) {
		for r := wire.NewReader(encoded); r.Len() > 0 && err == nil; {
			err = visit(blocks.ReadBlock(r))
		}
		return err
	}
	for i := 0; i < len(c.onDisk) && err == nil; i++ {
		if *buffer, err = c.onDisk[i].Read(*buffer); err == nil {
			err = visitAll(*buffer)
		}
	}
	for i := 0; i < len(c.inMemory) && err == nil; i++ {
		if i+1 < len(c.inMemory) {
			prefetchStart(c.inMemory[i+1])
		}
		err = visitAll(c.inMemory[i])
	}
	return err
}

// prefetchStart asks for the start of some blocks. Those of one partition are small and
// far apart, so the processor cannot foresee the next one.
func prefetchStart(encoded []byte) {
	const cacheLine, most = 64, 2 << 10
	for at := 0; at < min(len(encoded), most); at += cacheLine {
		scan.Prefetch(encoded, at)
	}
	scan.Prefetch(encoded, len(encoded)-1)
}

// bytes is the size of all the blocks.
func (c contents) bytes() (size int) {
	for _, extent := range c.onDisk {
		size += extent.Len()
	}
	for _, encoded := range c.inMemory {
		size += len(encoded)
	}
	return size
}
