package ingest

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/rowfold/rowfold/internal/batch"
)

// A lineLimit bounds a line that must be copied into memory. It holds the memory budget of the
// whole run, of which one line may take an eighth. Zero is no limit.
type lineLimit int64

func (m lineLimit) limit() int64 { return max(int64(m)/8, 4<<20) }

// isUnder says whether the limit is under a size, and is not just that of every record.
func (m lineLimit) isUnder(size int) bool {
	return m > 0 && m.limit() < min(int64(size), batch.MaxRecord)
}

func (m lineLimit) refuse() error {
	return fmt.Errorf("a line is too long for the memory limit of %s: raise --memory to 16 times its length", humanize.IBytes(uint64(m)))
}
