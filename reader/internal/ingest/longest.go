package ingest

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/rowfold/rowfold/internal/batch"
)

// A longestLine is the memory of a whole run, of which a line that must be copied may
// take a share. Zero is no limit.
type longestLine int64

func (m longestLine) limit() int64 { return max(int64(m)/8, 4<<20) }

// isUnder says whether the limit is under a size, and is not just that of every record.
func (m longestLine) isUnder(size int) bool {
	return m > 0 && m.limit() < min(int64(size), batch.MaxRecord)
}

func (m longestLine) refuse() error {
	return fmt.Errorf("a line is too long for the memory limit of %s: raise --memory to 16 times its length", humanize.IBytes(uint64(m)))
}
