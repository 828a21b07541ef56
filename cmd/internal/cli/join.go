package cli

import (
	"fmt"

	"github.com/rowfold/rowfold/internal/lookup"
	"github.com/rowfold/rowfold/reader"
)

// readTable returns all the text of a table to join, which may be packed, encoded or a pipe as any input may.
func readTable(name string, options reader.Options) (text []byte, err error) {
	sources, err := reader.Stat([]string{name})
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		defer source.Close()
	}
	if len(sources) != 1 {
		return nil, Usagef("--join takes one file, and %s holds %d", name, len(sources))
	}
	in, err := sources[0].Open(options)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	for r, err := range in.Ranges(reader.Cut{Size: func(int64) int64 { return 1 << 20 }}) {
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
