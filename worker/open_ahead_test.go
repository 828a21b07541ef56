package worker

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
)

// A slowStore makes each request, but for the first object, wait until so many have come.
type slowStore struct {
	together int64
	enough   chan struct{}

	requests, waiting, mostWaiting atomic.Int64
}

type slowObject struct {
	*strings.Reader
	store *slowStore
	waits bool
}

func (o slowObject) ReadAt(p []byte, offset int64) (int, error) {
	s := o.store
	if s.requests.Add(1) == s.together+1 {
		close(s.enough)
	}
	now := s.waiting.Add(1)
	defer s.waiting.Add(-1)
	for most := s.mostWaiting.Load(); now > most && !s.mostWaiting.CompareAndSwap(most, now); {
		most = s.mostWaiting.Load()
	}
	if o.waits {
		select {
		case <-s.enough:
		case <-time.After(time.Minute):
			return 0, errors.New("too few requests came at once")
		}
	}
	return o.Reader.ReadAt(p, offset)
}

func (s *slowStore) job(texts []string) Job {
	s.enough = make(chan struct{})
	job := newJob()
	job.RangeSize = 0
	for i, text := range texts {
		open := func() (io.ReaderAt, error) { return slowObject{strings.NewReader(text), s, i > 0}, nil }
		job.Pinned = append(job.Pinned, reader.Pinned{Name: fmt.Sprint("object ", i), Size: int64(len(text)), Open: open})
	}
	return job
}

func TestSmallObjectsAreFetchedSideBySideAndOnce(t *testing.T) {
	texts := make([]string, 200)
	for i := range texts {
		if texts[i] = header + rows(i, i+1); i%3 == 1 {
			texts[i] = gzipped(texts[i])
		}
	}
	texts = append(texts, header+rows(200, 9000), gzipped(header+rows(9000, 20_000)))
	store := &slowStore{together: 20}
	if expect(t, store.job(texts), answer(20_000)); store.requests.Load() != int64(len(texts)) {
		t.Errorf("%d requests for %d objects", store.requests.Load(), len(texts))
	}

	store = &slowStore{together: 2}
	job := store.job(texts)
	job.Memory = 32 << 20
	if expect(t, job, answer(20_000)); store.mostWaiting.Load()*source.SmallObject > job.Memory/8 {
		t.Errorf("%d requests at once", store.mostWaiting.Load())
	}
}

func TestLargeObjectsAreFetchedInRanges(t *testing.T) {
	job := (&slowStore{together: 1}).job([]string{header + rows(0, 80_000), header + rows(80_000, 160_000)})
	job.RangeSize, job.Pool.Chaos = 100<<10, 0.1
	expect(t, job, answer(160_000))
}

// The files after the first header are already open when it is found. Alone, the last would be two rows.
func TestHeaderReachesFilesThatWereOpenedAhead(t *testing.T) {
	job := newJob(files(t, "", "key,n\nk,1\nk,2\n", "key,n\nk,x\n")...)
	job.Query = aggregate.Query{By: []string{"$1"}}
	expect(t, job, "[k 3]\n")
}

func TestBadRowInASmallPackedFile(t *testing.T) {
	job := smallFiles(t, nil)
	job.Inputs[70] = files(t, gzipped(header+rows(0, 5)+poison))[0]
	_, _, err := try(t, job)
	expectBadRow(t, err, job.Inputs[70], nextLine(header+rows(0, 5)))
}
