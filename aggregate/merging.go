package aggregate

import (
	"cmp"
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/wire"
)

// Merge adds what a Folder or a Partial of the same plan encoded. Several
// goroutines may merge at once. After an error p is of no further use.
//
// A Partial of several partitions may keep encoded until Settle or Finish, and
// the caller must leave it alone.
func (p *Partial) Merge(encoded []byte) error {
	return p.MergeFrom(encoded, wire.Source{Version: wire.Version})
}

// MergeFrom is Merge for a saved result, into a Partial of one partition.
func (p *Partial) MergeFrom(encoded []byte, source wire.Source) error {
	r := wire.NewReader(encoded)
	r.Source = source
	partitions, seed := r.UpTo(MaxPartitions), r.Uint()
	if len(p.parts) > 1 && (partitions != len(p.parts) || seed != p.options.Seed) {
		return errors.New("the partial result was encoded for another seed or number of partitions")
	}
	p.mutex.Lock()
	p.notes.merge(r)
	p.mutex.Unlock()

	blocks := make([][][]byte, len(p.parts))
	for r.Len() > 0 {
		partition, block, _ := nextBlock(r)
		blocks[partition%len(blocks)] = append(blocks[partition%len(blocks)], block)
	}
	if err := r.Err(); err != nil {
		return err
	}

	// A part that another merge holds is put off, and waited for only at the end.
	first, busy := int(p.merges.Add(1))*(len(blocks)/2+1), []int(nil)
	for i := range blocks {
		if i = (first + i) % len(blocks); len(blocks[i]) == 0 {
			continue
		}
		if !p.parts[i].mutex.TryLock() {
			busy = append(busy, i)
		} else if err := p.takeAndUnlock(p.parts[i], blocks[i], source); err != nil {
			return err
		}
	}
	for _, i := range busy {
		p.parts[i].mutex.Lock()
		if err := p.takeAndUnlock(p.parts[i], blocks[i], source); err != nil {
			return err
		}
	}
	return nil
}

// takeAndUnlock merges blocks into a small part at once. Where the parts together
// outgrow the caches, every group would cost several misses, so a part lets blocks
// pile up until they are worth bringing it in for.
func (p *Partial) takeAndUnlock(in *part, blocks [][]byte, source wire.Source) error {
	const cachedGroups = 64 << 10 // in all the parts together
	const pendingPerGroup = 16    // bytes
	defer in.mutex.Unlock()
	in.pending, in.source = append(in.pending, blocks...), source
	for _, block := range blocks {
		in.pendingSize += len(block)
	}
	if groups := in.keys.Len(); len(p.parts) > 1 && groups*len(p.parts) > cachedGroups && in.pendingSize < pendingPerGroup*groups {
		return p.measure(in)
	}
	return p.settle(in)
}

// Settle does the merging that Merge has put off, which Finish would otherwise
// do. No merge may be under way.
func (p *Partial) Settle() error {
	return p.eachPart(p.settle)
}

// eachPart shares the parts among the cores.
func (p *Partial) eachPart(work func(*part) error) error {
	var running errgroup.Group
	cores := min(runtime.GOMAXPROCS(0), len(p.parts))
	share := func(core int) error {
		for i := core; i < len(p.parts); i += cores {
			if err := work(p.parts[i]); err != nil {
				return err
			}
		}
		return nil
	}
	for core := 1; core < cores; core++ {
		running.Go(func() error { return share(core) })
	}
	return cmp.Or(share(0), running.Wait())
}

// settle looks up all the keys before it merges any tally, so that only one
// of the two needs the cache at a time, and the tallies grow in one step.
func (p *Partial) settle(in *part) error {
	type block struct {
		tallies *wire.Reader
		groups  int
	}
	var looked []block
	scratch := groupLists.Get().(*[]uint32)
	defer groupLists.Put(scratch)
	groups := (*scratch)[:0]
	for _, framed := range in.pending {
		_, _, body := nextBlock(wire.NewReader(framed))
		r := wire.NewReader(body)
		r.Source = cmp.Or(in.source, r.Source)
		keys := in.readKeys(r)
		if r.Err() != nil {
			return wire.ErrDamaged
		}
		in.ids = in.keys.Lookup(keys, in.ids)
		looked, groups = append(looked, block{r, len(in.ids)}), append(groups, in.ids...)
	}
	*scratch, in.pending, in.pendingSize = groups, nil, 0
	in.growTallies()
	for _, b := range looked {
		for _, t := range in.tallies {
			t.Merge(b.tallies, groups[:b.groups])
		}
		if groups = groups[b.groups:]; b.tallies.Err() != nil || b.tallies.Len() > 0 {
			return wire.ErrDamaged
		}
	}
	return p.measure(in)
}

var groupLists = sync.Pool{New: func() any { return new([]uint32) }}

// readKeys reads what Table.AppendKeys wrote.
func (in *part) readKeys(r *wire.Reader) *batch.Column {
	const maxText = 1<<32 - 1
	keys, size := &in.merging, 0
	keys.Resize(r.UpTo(blockGroups))
	in.lengths = r.Counts(in.lengths, len(keys.Lens))
	for i, length := range in.lengths {
		keys.Starts[i], keys.Lens[i] = uint32(size), uint32(length)
		if size += int(length); size > maxText {
			r.Fail()
			return keys
		}
	}
	in.batch.Start(1) // for its padding
	in.batch.Buffer = append(in.batch.Buffer, r.Take(size)...)
	keys.Text = in.batch.Column().Text
	return keys
}
