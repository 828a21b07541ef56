package engine

import (
	"fmt"

	"github.com/rowfold/rowfold/internal/ingest"
	"github.com/rowfold/rowfold/internal/lookup"
)

// readTable returns all the text of a table to join, which may be packed, encoded or a pipe as any input may.
func readTable(name string, options ingest.Options) (text []byte, err error) {
	sources, err := ingest.Stat([]string{name})
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		defer source.Close()
	}
	if len(sources) != 1 {
		return nil, queryError{fmt.Errorf("--join takes one file, and %s holds %d", name, len(sources))}
	}
	in, err := sources[0].Open(options)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	text = []byte{} // an empty table has been read too
	for r, err := range in.Ranges(ingest.Cut{Size: func(int64) int64 { return 1 << 20 }}) {
		if err != nil {
			return nil, err
		}
		err = r.Window.Map(r.File, func(lines []byte) error {
			if len(text)+int(r.Window.Length) > lookup.MaxSize {
				return lookup.ErrTooLarge
			}
			text = append(text, lines[:r.Window.Length]...)
			return nil
		})
		r.Release()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return text, in.Verify()
}
