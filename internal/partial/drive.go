package partial

import (
	"errors"
	"fmt"

	"github.com/rowfold/rowfold/internal/content"
)

// A ReadingError reports rows that contradict what the start of an input suggested.
type ReadingError struct {
	Cause string        // and what settles it
	Known []content.Set // with this, a second attempt may read them right
}

func (e *ReadingError) Error() string { return e.Cause }

// Drive runs a query to an answer that every row bears out. Execute makes one attempt, on
// this goroutine, a pool or a cluster. If its rows refute the way in which they were read,
// and the inputs can be read again, a second attempt starts from what the first saw.
func Drive[T any](execute func(known []content.Set) (T, error), canRepeat func() bool) (T, error) {
	result, err := execute(nil)
	if misread, ok := errors.AsType[*ReadingError](err); ok && canRepeat() {
		return execute(misread.Known)
	}
	return result, err
}

// Conclude checks what only all the rows of an attempt can show. The inputs are named in a
// refuted reading. Unless some may yet come, it refuses a field that no record had.
func Conclude(c Census, inputs string, moreToCome bool) error {
	if err := c.CheckReading(); err != nil {
		return fmt.Errorf("%s: %w", inputs, err)
	}
	if moreToCome {
		return nil
	}
	return c.CheckFields()
}

// An Attempt is what a driver outside package worker tells a worker.Job.
type Attempt struct {
	Known []content.Set // as [Drive] gives it

	// Uncounted spares a shard from reading all that comes before a bad row: unless
	// its input is a stream, the row has an offset and no line.
	Uncounted bool
}
