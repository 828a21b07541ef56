package union

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/wire"
	"github.com/rowfold/rowfold/merge/internal/partition"
)

// pieces cuts a saved file into pieces that can be decoded on their own.
type pieces struct {
	file    io.Reader
	largest int64
	rest    []byte // read, but in no piece yet
}

// next returns the next piece, which is empty at the end. The function says how many
// bytes at the start of some data make a piece, or zero if it needs to see more.
func (p *pieces) next(whole func(data []byte) int) ([]byte, error) {
	const usualSize = 128 << 10
	data := bytes.NewBuffer(append(make([]byte, 0, len(p.rest)+usualSize+bytes.MinRead), p.rest...))
	for {
		wanted := int64(max(usualSize, data.Len()/2))
		read, err := data.ReadFrom(io.LimitReader(p.file, wanted))
		if err != nil {
			return nil, err
		}
		switch n := whole(data.Bytes()); {
		case n > 0 || data.Len() == 0:
			p.rest = data.Bytes()[n:]
			return data.Bytes()[:n], nil
		case read < wanted:
			return nil, wire.ErrDamaged
		case int64(data.Len()) > p.largest:
			return nil, fault.ErrMemory
		}
	}
}

// wholeBlocks returns how many bytes at the start of data are whole blocks of one query, or a divider.
func wholeBlocks(data []byte) (size int) {
	for r := wire.NewReader(data); r.Len() > 0; {
		switch b := blocks.ReadBlock(r); {
		case r.Err() != nil:
		case b.IsDivider():
			return cmp.Or(size, len(b.Framed))
		default:
			size += len(b.Framed)
		}
	}
	return size
}

// Load adds the census and the groups that follow a saved file's header, on every core.
func (u *Union) Load(file io.Reader, source wire.Provenance) error {
	p := &pieces{file: file, largest: max(u.budget.Sort/2, 4<<20)}
	readCensus := func(data []byte, into partial.Census) (blocks.Prelude, *wire.Reader) {
		r := wire.NewReader(data)
		r.Provenance = source
		prelude := blocks.ReadPrelude(r)
		into.Merge(r)
		return prelude, r
	}
	census, err := p.next(func(data []byte) int {
		if _, r := readCensus(data, u.plan.NewCensus()); r.Err() == nil {
			return len(data) - r.Len()
		}
		return 0
	})
	if err != nil {
		return err
	}
	prelude, r := readCensus(census, u.census)
	if r.Err() != nil {
		return r.Err()
	}
	u.countInputs(source.Place(prelude.Inputs))
	for i, q := range u.queries {
		more, err := u.loadQuery(q.store, p, source)
		if err != nil {
			return err
		}
		if more != (i < len(u.queries)-1) {
			return wire.ErrDamaged
		}
	}
	return nil
}

// loadQuery adds the blocks up to a divider or the end, and says which it was.
func (u *Union) loadQuery(store *partition.Store, p *pieces, source wire.Provenance) (divided bool, err error) {
	running, ctx := errgroup.WithContext(context.Background())
	queue := make(chan []byte)
	for started := 0; ctx.Err() == nil; started++ {
		var piece []byte
		if piece, err = p.next(wholeBlocks); len(piece) == 0 {
			break
		}
		if divided = blocks.ReadBlock(wire.NewReader(piece)).IsDivider(); divided {
			break
		}
		if started < u.budget.Cores {
			running.Go(func() error { return loadBlocks(store, queue, source) })
		}
		select {
		case queue <- piece:
		case <-ctx.Done():
		}
	}
	close(queue)
	return divided, cmp.Or(running.Wait(), err)
}

func loadBlocks(store *partition.Store, queue <-chan []byte, source wire.Provenance) error {
	w := store.NewWriter()
	for piece := range queue {
		for r := wire.NewReader(piece); r.Len() > 0; {
			if err := w.Add(blocks.ReadBlock(r), source, nil); err != nil {
				return err
			}
		}
	}
	return w.Flush()
}
