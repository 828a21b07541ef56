package remote

import (
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rowfold/rowfold/internal/budget"
)

const (
	leastRequest = 128 << 10 // covers a head, or a look for the end of a line
	mostRequest  = 4 << 20   // larger reads are split, since one connection is slow
	mostRequests = 8
)

// NewReader returns a reader of an object by byte range, for a run that may take so much memory.
func NewReader(store Store, object Snapshot, memory int64) io.ReaderAt {
	// A run unpacks at most one object for each 32 MiB of its budget, and each has two windows.
	share := int64(budget.New(memory)) / 1024
	return &ranged{store: store, object: object, mostWindow: min(max(share, 4*leastRequest), 4*mostRequest)}
}

// ranged serves small reads from a window. For as long as they run on from each other,
// as in unpacking, the windows grow, and the next is fetched while this one is read.
type ranged struct {
	store      Store
	object     Snapshot
	mostWindow int64

	mutex         sync.Mutex
	current, next window
}

// A window is a part of an object, which may still be on its way.
type window struct {
	start, end int64
	await      func() ([]byte, error)
}

func (w window) holds(offset int64) bool { return w.start <= offset && offset < w.end }

func (r *ranged) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset+int64(len(p)) > r.object.Size {
		return 0, io.EOF
	}
	read := r.readSmall
	if len(p) > leastRequest || int64(len(p)) == r.object.Size {
		read = r.fetch
	}
	if err := read(p, offset); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (r *ranged) readSmall(p []byte, offset int64) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for len(p) > 0 {
		if !r.current.holds(offset) {
			r.moveTo(offset)
		}
		data, err := r.current.await()
		if err != nil {
			return err
		}
		n := copy(p, data[offset-r.current.start:])
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

func (r *ranged) moveTo(offset int64) {
	switch {
	case r.next.holds(offset):
		r.current, r.next = r.next, r.after(r.next)
	case offset == r.current.end && offset > 0:
		r.current = r.after(r.current)
		r.next = r.after(r.current)
	default:
		r.current, r.next = r.begin(offset, leastRequest), window{}
	}
}

func (r *ranged) after(w window) window { return r.begin(w.end, min(4*(w.end-w.start), r.mostWindow)) }

// begin starts to fetch a window.
func (r *ranged) begin(start, size int64) window {
	end := min(start+size, r.object.Size)
	await := sync.OnceValues(func() ([]byte, error) {
		data := make([]byte, end-start)
		return data, r.fetch(data, start)
	})
	go await() //nolint:errcheck // whoever reads the window gets its error
	return window{start, end, await}
}

func (r *ranged) fetch(p []byte, offset int64) error {
	var requests errgroup.Group
	requests.SetLimit(mostRequests)
	for at := 0; at < len(p); at += mostRequest {
		part := unfilled(p[at:min(at+mostRequest, len(p))])
		requests.Go(func() error { return r.store.Fetch(r.object, offset+int64(at), int64(len(part)), &part) })
	}
	return requests.Wait()
}

// unfilled is the rest of a buffer. It is read into with no copy between.
type unfilled []byte

func (u *unfilled) ReadFrom(r io.Reader) (int64, error) {
	n, err := readSome(r, *u)
	*u = (*u)[n:]
	return int64(n), err
}

// readSome fills p, or as much of it as r has.
func readSome(r io.Reader, p []byte) (int, error) {
	n, err := io.ReadFull(r, p)
	if err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint // one that only wraps these is no end
		err = nil
	}
	return n, err
}
