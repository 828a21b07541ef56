package store

import (
	"io"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	leastRequest = 128 << 10 // covers a head, or a look for the end of a line
	mostRequest  = 4 << 20   // larger reads are split, since one connection is slow
	mostAhead    = 16 << 20
	mostRequests = 8
)

// ranged reads an object by byte range. Small reads come from a window, which
// doubles for as long as they run on from each other, as in unpacking.
type ranged struct {
	size int64
	get  func(p []byte, offset int64) error

	mutex  sync.Mutex
	window []byte
	start  int64
}

func (r *ranged) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset+int64(len(p)) > r.size {
		return 0, io.EOF
	}
	read := r.readSmall
	if len(p) > leastRequest {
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
		if end := r.start + int64(len(r.window)); offset < r.start || offset >= end {
			size := leastRequest
			if offset == end {
				size = max(size, min(2*len(r.window), mostAhead))
			}
			window := make([]byte, min(int64(size), r.size-offset))
			if err := r.fetch(window, offset); err != nil {
				return err
			}
			r.window, r.start = window, offset
		}
		n := copy(p, r.window[offset-r.start:])
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

func (r *ranged) fetch(p []byte, offset int64) error {
	var requests errgroup.Group
	requests.SetLimit(mostRequests)
	for at := 0; at < len(p); at += mostRequest {
		requests.Go(func() error { return r.get(p[at:min(at+mostRequest, len(p))], offset+int64(at)) })
	}
	return requests.Wait()
}
