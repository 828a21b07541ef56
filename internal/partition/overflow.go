package partition

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/rowfold/rowfold/internal/groups"
	"github.com/rowfold/rowfold/internal/spill"
	"github.com/rowfold/rowfold/internal/tally"
	"github.com/rowfold/rowfold/internal/wire"
)

// An overflow sorts the values that a table's collectors cannot hold. A record's
// key is a tally's place, a group and a value, and the record's value is a count.
type overflow struct {
	uniter *uniter
	table  *groups.Table
	sorter *spill.Sorter // nil until it is needed
	totals map[owner]int64
}

// An owner is a tally's place and a group, as they start a key.
type owner [8]byte

// drain moves all the collectors' values to the sorter.
func (o *overflow) drain() error {
	if budget := o.uniter.budget; o.sorter == nil {
		o.sorter, o.totals = budget.Space.NewSorter(budget.Table, 1, 0), map[owner]int64{}
	}
	w := o.sorter.Writer(0)
	var key, number []byte
	for i, t := range o.table.Tallies {
		collector, ok := t.(tally.Collector)
		if !ok {
			continue
		}
		for group := range uint32(o.table.Len()) {
			key = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(key[:0], uint32(i)), group+1)
			var total int64
			collector.Each(group+1, func(value []byte, count int64) {
				key, number = append(key[:len(owner{})], value...), wire.AppendUint(number[:0], count)
				w.Add(key, number)
				total += count
			})
			if total > 0 {
				o.totals[owner(key)] += total
			}
		}
		o.table.Renew(i)
	}
	return w.Err
}

// conclude shows each collector the values of each of its groups, in order.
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
		current := owner(c.Key)
		values := func(yield func([]byte, int64) bool) {
			for wanted := true; wanted && more && owner(c.Key) == current; {
				var count int64
				for key = append(key[:0], c.Key...); more && bytes.Equal(c.Key, key); more = c.Next() {
					count += wire.NewReader(c.Value).Count()
				}
				wanted = yield(key[len(current):], count)
			}
		}
		collector := o.table.Tallies[binary.BigEndian.Uint32(current[:])].(tally.Collector)
		collector.Conclude(binary.BigEndian.Uint32(current[4:]), cmp.Or(o.totals[current], 1), values)
		for more && owner(c.Key) == current { // what the collector had no need of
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
