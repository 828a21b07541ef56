package partition

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/wire"
	"github.com/rowfold/rowfold/merge/internal/spill"
)

// An overflow sorts on disk the values that a table cannot hold. A record's key is
// an owner and a value, and the record's value is a count.
type overflow struct {
	uniter *uniter
	table  blocks.Table
	sorter *spill.Sorter // nil until it is needed
	totals map[blocks.Owner]int64
}

// ownerSize is how many bytes the owner takes at the start of a record's key.
const ownerSize = 8

func ownerOf(key []byte) blocks.Owner { return blocks.Owner(binary.BigEndian.Uint64(key)) }

// drain moves all the table's values to the sorter.
func (o *overflow) drain() error {
	if budget := o.uniter.budget; o.sorter == nil {
		o.sorter, o.totals = budget.Space.NewSorter(budget.Table, 1, 0), map[blocks.Owner]int64{}
	}
	w := o.sorter.Writer(0)
	var key, number []byte
	var current blocks.Owner
	var total int64 // of current, so that the map is not touched for every value
	o.table.DrainValues(func(owner blocks.Owner, value []byte, count int64) {
		if owner != current {
			o.totals[current] += total
			current, total = owner, 0
		}
		key = append(binary.BigEndian.AppendUint64(key[:0], uint64(owner)), value...)
		number = wire.AppendUint(number[:0], count)
		w.Add(key, number)
		total += count
	})
	o.totals[current] += total
	return w.Err
}

// conclude gives the table back the values of each owner, in order.
func (o *overflow) conclude() error {
	if o.sorter == nil {
		return nil
	}
	if err := o.drain(); err != nil {
		return err
	}
	sorted, err := o.sorter.Sort(true)
	if o.sorter = nil; err != nil {
		return err
	}
	defer sorted.Close()

	c := sorted.From(0)
	var key []byte
	for more := c.Next(); more; {
		current := ownerOf(c.Key)
		values := func(yield func([]byte, int64) bool) {
			for wanted := true; wanted && more && ownerOf(c.Key) == current; {
				var count int64
				for key = append(key[:0], c.Key...); more && bytes.Equal(c.Key, key); more = c.Next() {
					count += wire.NewReader(c.Value).Count()
				}
				wanted = yield(key[ownerSize:], count)
			}
		}
		o.table.Conclude(current, cmp.Or(o.totals[current], 1), values)
		for more && ownerOf(c.Key) == current { // skip what the statistic did not need
			more = c.Next()
		}
	}
	return c.Err
}

func (o *overflow) close() {
	if o.sorter != nil {
		o.sorter.Close()
	}
	*o = overflow{}
}
