package ladder

import (
	"bytes"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Step 8: ranges in goroutines.
//
// Give each core a range of the file and a table of its own, so that nothing
// is shared and nothing is locked. Minimum, maximum, sum and count can be
// merged afterwards in any order. Means cannot, which is why none is kept.
func scanRanges(data []byte) (Stations, error) {
	ranges := cutRanges(data, runtime.GOMAXPROCS(0))
	partials := make([]Stations, len(ranges))
	var group errgroup.Group
	for i, rows := range ranges {
		group.Go(func() error {
			return guarded(func() (err error) {
				partials[i], err = scanWords(rows)
				return err
			})
		})
	}
	err := group.Wait()

	total := Stations{}
	for _, partial := range partials {
		for name, s := range partial {
			total.At([]byte(name)).merge(*s)
		}
	}
	return total, err
}

// cutRanges moves each cut on to just after a newline. Each range starts where
// the last one ended, so no row is split, lost or counted twice.
func cutRanges(data []byte, count int) [][]byte {
	var ranges [][]byte
	for ; count > 0 && len(data) > 0; count-- {
		end := (len(data) - 1) / count
		end += bytes.IndexByte(data[end:], '\n') + 1
		ranges, data = append(ranges, data[:end]), data[end:]
	}
	return ranges
}
