// Package gen writes input for the billion-row challenge: rows of
// "station;temperature". It uses integer arithmetic only, so that a seed gives
// the same bytes on every machine.
package gen

import (
	"context"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Options says what to write.
type Options struct {
	Rows int64
	// Keys is the number of stations to draw from. Zero means all of Stations,
	// or DefaultKeys built-in ones.
	Keys int
	// Stations replaces the built-in names. Only the first Keys are used.
	Stations []Station
	Seed     uint64
	// Progress, if set, is called after each write, never concurrently.
	Progress func(rowsDone, bytesDone int64)
}

// maxLanes is more than enough goroutines to keep the one writer busy.
const maxLanes = 16

// Write writes opts.Rows rows to w. Each names a uniformly chosen station and
// a temperature that is Gaussian around the station's mean, with a standard
// deviation of 10, held within -99.9 to 99.9.
func Write(ctx context.Context, w io.Writer, opts Options) error {
	if opts.Rows < 0 {
		return fmt.Errorf("cannot write %d rows: the count is negative", opts.Rows)
	}
	stations, err := chooseStations(opts.Stations, opts.Keys)
	if err != nil {
		return err
	}
	source, err := newSource(stations, opts.Seed)
	if err != nil {
		return err
	}

	// Lanes fill blocks side by side, and pass the right to write around a
	// ring, so that each block is written while it is still in cache.
	type written struct{ rows, bytes int64 }
	turns := make([]chan written, min(runtime.GOMAXPROCS(0), maxLanes))
	for i := range turns {
		turns[i] = make(chan written, 1)
	}
	turns[0] <- written{}

	group, ctx := errgroup.WithContext(ctx)
	for lane, turn := range turns {
		group.Go(func() error {
			buffer := make([]byte, source.blockBytes())
			for block := int64(lane); block*source.blockRows < opts.Rows; block += int64(len(turns)) {
				rows := min(source.blockRows, opts.Rows-block*source.blockRows)
				text := source.fill(buffer, block, rows)

				var done written
				select {
				case done = <-turn:
				case <-ctx.Done():
				}
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if _, err := w.Write(text); err != nil {
					return err
				}
				done = written{done.rows + rows, done.bytes + int64(len(text))}
				if opts.Progress != nil {
					opts.Progress(done.rows, done.bytes)
				}
				turns[(lane+1)%len(turns)] <- done
			}
			return nil
		})
	}
	return group.Wait()
}
