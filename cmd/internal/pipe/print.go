package pipe

import (
	"context"
	"fmt"
)

// keptStderr is how much of a command's standard error the pool keeps.
const keptStderr = 64 << 10

// A printer writes the outputs in order. It has a goroutine of its own, so that
// a blocked write holds up neither running commands nor the end of the run.
type printer struct {
	*run
	current *task
	done    int64
	missing []Missing
}

// printAll prints until the pool has ended and the next task is not finished.
func (p *printer) printAll(ctx context.Context, ended <-chan struct{}) error {
	if !p.in.About().Streamed {
		p.done = int64(len(p.header))
	}
	for ctx.Err() == nil {
		var ok bool
		if p.current, ok = receive(p.queue, ended); !ok {
			return nil
		}
		if _, ok = receive(p.current.finished, ended); !ok {
			return nil
		}
		if err := p.print(p.current); err != nil {
			return err
		}
		p.current.discard()
	}
	return context.Cause(ctx)
}

// receive waits for c, unless ended is closed and c is still not ready.
func receive[T any](c <-chan T, ended <-chan struct{}) (value T, ok bool) {
	select {
	case value = <-c:
		return value, true
	case <-ended:
	}
	select {
	case value = <-c:
		return value, true
	default:
		return value, false
	}
}

func (p *printer) print(t *task) error {
	if t.lost != nil {
		p.missing = append(p.missing, Missing{Start: t.Start, End: t.End, Err: t.lost})
	} else {
		if err := t.output.copyTo(p.Stdout); err != nil {
			return fmt.Errorf("cannot write the output: %w", err)
		}
		if len(t.stderr) >= keptStderr {
			fmt.Fprintf(p.Stderr, "rowfold: range %d: only the last %d KiB of standard error follow\n", t.number, keptStderr>>10)
		}
		if len(t.stderr) > 0 {
			_, _ = p.Stderr.Write(t.stderr) // there is nowhere left to report a failure
		}
	}
	if p.done += t.Disk; p.Progress != nil {
		p.Progress(p.done, p.total)
	}
	return nil
}

// discardRest frees the tasks that were not printed. The pool must have ended.
func (p *printer) discardRest() {
	if p.current != nil {
		p.current.discard()
	}
	for len(p.queue) > 0 {
		(<-p.queue).discard()
	}
}
