package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/objects"
)

// A bucket is the inputs that are objects. Each is counted whole, once.
type bucket struct {
	names   []string
	counted *objects.Ledger
	due     time.Time // of the next listing; zero until one has succeeded
	failing bool      // the last attempt found the store unavailable
}

// readObjects counts the objects that are new. Once it has reached the store, Follow outlasts its failures.
func (t *tracker) readObjects() error {
	b := &t.bucket
	if len(b.names) == 0 || !t.final && time.Now().Before(b.due) {
		return nil
	}
	err := t.countNewObjects()
	if !errors.Is(err, fault.ErrUnavailable) || t.watcher == nil || b.due.IsZero() || t.broken {
		b.failing = false
		return err
	}
	if !b.failing {
		t.Warn(fmt.Sprint("new objects are left out until S3 answers again: ", err))
	}
	b.failing, b.due = true, time.Now().Add(leastListingGap)
	return nil
}

// countNewObjects lists them again if one has expired or been replaced before it could be read.
func (t *tracker) countNewObjects() (err error) {
	const mostAttempts = 3
	for range mostAttempts {
		var uncounted []source.Pinned
		if uncounted, err = t.listObjects(); err != nil {
			return err
		}
		if err = t.countObjects(uncounted); !errors.Is(err, reader.ErrChanged) || t.broken {
			break
		}
	}
	return err
}

// leastListingGap is kept between listings, since S3 charges for each.
const leastListingGap = 2 * time.Second

// listObjects returns those that have not been counted.
func (t *tracker) listObjects() ([]source.Pinned, error) {
	b, start := &t.bucket, time.Now()
	var found [][]source.Pinned
	listed := make(chan error, 1)
	go func() {
		var err error
		found, err = t.Read.FindObjects(b.names)
		listed <- err
	}()
	select {
	case <-t.ctx.Done():
		return nil, context.Cause(t.ctx)
	case err := <-listed:
		if err != nil {
			return nil, err
		}
	}
	for i, name := range b.names {
		switch {
		case found[i] != nil || !b.due.IsZero():
		case t.watcher == nil && !b.counted.Knows(name):
			return nil, source.NoObject(name)
		default: // they may all have expired, or be yet to come
			t.Warn(source.NoObject(name).Error())
		}
	}
	b.due = start.Add(max(leastListingGap, 10*time.Since(start)))
	return b.counted.Uncounted(slices.Concat(found...))
}

func (t *tracker) countObjects(uncounted []source.Pinned) error {
	for len(uncounted) > 0 {
		n := 0
		for size := int64(0); n < len(uncounted) && size < t.PassSize; n++ {
			size += uncounted[n].Size
		}
		outcome, err := partial.Drive(func(known []content.Set) (Outcome, error) {
			return t.run(Pass{Objects: uncounted[:n], Known: known})
		}, func() bool { return true })
		if err != nil {
			return err
		}
		moves, err := t.bucket.counted.Moves(outcome.Inputs, t.ledger.Origin().Inputs, t.objectExists)
		if err != nil || len(moves) > 0 { // the rest are read again without them
			if outcome.Total.Close(); err != nil {
				return err
			}
			uncounted = t.passOver(moves, uncounted)
			continue
		}
		t.bucket.counted.Add(outcome.Inputs...)
		if err := t.commit(outcome, []*Input{}); err != nil {
			return err
		}
		if err := t.show(); err != nil {
			return err
		}
		uncounted = uncounted[n:]
	}
	return nil
}

func (t *tracker) objectExists(name string) (bool, error) {
	found, err := t.Read.FindObjects([]string{name})
	return err == nil && len(found[0]) > 0 && found[0][0].Name == name, err
}

// passOver records the objects that were only moved, and returns the others.
func (t *tracker) passOver(moves []objects.Move, uncounted []source.Pinned) []source.Pinned {
	moved := map[string]bool{}
	for _, move := range moves {
		t.bucket.counted.Add(move.To)
		t.Note(move.To.Name + " is not counted again, since it has the text of " + move.From)
		moved[move.To.Name] = true
	}
	t.forgetShown()
	return slices.DeleteFunc(uncounted, func(object source.Pinned) bool { return moved[object.Name] })
}
