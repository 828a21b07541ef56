package merge

import (
	"errors"
	"io"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/union"
)

// ErrTwice matches the error of a saved result whose input, or some of it, has been merged already.
var ErrTwice = union.ErrTwice

// A Merger unites saved results of one query into exactly what one run over all their
// inputs would give. The zero value is ready to use.
type Merger struct {
	Memory  int64  // bytes that the groups may take before they go to disk; zero is no limit
	TempDir string // where they then go; the default is the system's

	merger union.Merger
}

// Read merges what --save or [aggregate.Partial.WriteTo] wrote. The name is for
// messages. After an error the Merger is of no further use.
func (m *Merger) Read(name string, saved io.Reader) error {
	m.merger.Memory, m.merger.TempDir = m.Memory, m.TempDir
	return m.merger.Read(name, saved)
}

// Partial returns all that was read. It fails if that is nothing, or only some shards of a run.
func (m *Merger) Partial() (*aggregate.Partial, error) {
	if m.merger.Union() == nil {
		return nil, errors.New("no saved result has been read")
	}
	saved := m.merger.Saved()
	err := saved.Complete()
	if bad, ok := errors.AsType[*engine.RowError](err); ok {
		return nil, (*aggregate.RowError)(bad)
	} else if err != nil {
		return nil, err
	}
	return (*aggregate.Partial)(saved), nil
}
