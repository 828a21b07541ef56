package remote

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker"
)

func TestMain(m *testing.M) {
	worker.Main()
	m.Run()
}

// A memoryStore has one object, under any name.
type memoryStore struct {
	text                       []byte
	requests, fetched, largest atomic.Int64
}

func (s *memoryStore) Find(name string) ([]Snapshot, error) {
	return []Snapshot{{Name: name, Size: int64(len(s.text)), Version: "1"}}, nil
}

func (s *memoryStore) Fetch(object Snapshot, offset, length int64, to io.ReaderFrom) error {
	if object.Version != "1" {
		return reader.ErrChanged
	}
	s.requests.Add(1)
	s.fetched.Add(length)
	if length > s.largest.Load() {
		s.largest.Store(length)
	}
	_, err := to.ReadFrom(bytes.NewReader(s.text[offset : offset+length]))
	return err
}

func numbers(size int) (text []byte) {
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendln(text, i)
	}
	return text
}

func TestShardFetchesLittleBeyondItsShare(t *testing.T) {
	const rows, shards, spare = 1 << 20, 4, 1 << 20
	for _, row := range []string{"h1,12,plain text\n", "h1,12,\"two\nlines\"\n"} {
		text := append([]byte("host,ms,note\n"), bytes.Repeat([]byte(row), rows)...)
		var read int64
		for index := 1; index <= shards; index++ {
			store := &memoryStore{text: text}
			_, summary, err := worker.Collect(t.Context(), worker.Job{
				Inputs: []string{"s3://data/a.csv"}, Read: reader.Options{FindObjects: Finder(store, 0)},
				Query: aggregate.Query{By: []string{"host"}}, Shard: worker.Shard{Index: index, Count: shards}, RangeSize: 4 << 20, Unsaved: true,
			})
			if err != nil || store.fetched.Load() > int64(len(text))/shards+spare {
				t.Errorf("%q, shard %d: fetched %d of %d bytes, error %v", row, index, store.fetched.Load(), len(text), err)
			}
			read += summary.Rows.Read
		}
		if read != rows {
			t.Errorf("%q: read %d rows of %d", row, read, rows)
		}
	}
}

func TestReadsAheadOfAStreamWithinTheBudget(t *testing.T) {
	text := numbers(2 * mostRequest)
	for _, c := range []struct{ mostWindow, requests int64 }{{4 * leastRequest, 18}, {4 * mostRequest, 5}} {
		store, got := &memoryStore{text: text}, new(bytes.Buffer)
		object := &ranged{store: store, object: Snapshot{Size: int64(len(text)), Version: "1"}, mostWindow: c.mostWindow}
		_, err := io.CopyBuffer(struct{ io.Writer }{got}, io.NewSectionReader(object, 0, int64(len(text))), make([]byte, 5000))
		if err != nil || !bytes.Equal(got.Bytes(), text) || store.fetched.Load() != int64(len(text)) {
			t.Errorf("got %d bytes of %d by fetching %d, error %v", got.Len(), len(text), store.fetched.Load(), err)
		}
		if store.requests.Load() > c.requests || store.largest.Load() > c.mostWindow {
			t.Errorf("%+v: %d requests, of up to %d bytes", c, store.requests.Load(), store.largest.Load())
		}
	}
}

func TestNothingIsFoundTwiceUnlessNamedTwice(t *testing.T) {
	found, err := FindAll([]string{"d/", "d/b", "d/b", "d", "e/"}, func(name string) (objects []Snapshot, _ error) {
		for _, key := range []string{"d/a", "d/b"} {
			if strings.HasPrefix(key, name) {
				objects = append(objects, Snapshot{Name: key})
			}
		}
		return objects, nil
	})
	want := []Snapshot{{Name: "d/a"}, {Name: "d/b"}, {Name: "d/b"}}
	if err != nil || !slices.Equal(slices.Concat(found...), want) || found[3] == nil || found[4] != nil {
		t.Errorf("got %v, %v", found, err)
	}
}

// connect returns a client of a server in this process, and the pipe of its replies.
func connect(t *testing.T, store Store) (Store, *io.PipeWriter) {
	requests, toServer := io.Pipe()
	replies, toClient := io.Pipe()
	t.Cleanup(func() { _ = errors.Join(toServer.Close(), toClient.Close()) })
	go serve(store, requests, toClient)
	c := newClient(toServer)
	go func() { c.failAll(c.receive(bufio.NewReader(replies))) }()
	return companion(func() (*client, error) { return c, nil }), toClient
}

func TestRepliesInterleave(t *testing.T) {
	text := numbers(1 << 20)
	store, replies := connect(t, &memoryStore{text: text})
	const name = "caf\xe9"
	found, err := store.Find(name)
	if err != nil || found[0].Name != name {
		t.Fatal(found, err)
	}
	var readers sync.WaitGroup
	for i, length := range []int{1, pieceSize - 1, pieceSize, pieceSize + 1, 3 * pieceSize, 900_000} {
		readers.Go(func() {
			got := make([]byte, length)
			if _, err := NewReader(store, found[0], 0).ReadAt(got, int64(i)); err != nil || !bytes.Equal(got, text[i:i+length]) {
				t.Errorf("%d bytes came wrong: %v", length, err)
			}
		})
	}
	readers.Wait()
	if _, err := NewReader(store, Snapshot{Size: 1, Version: "2"}, 0).ReadAt(make([]byte, 1), 0); !errors.Is(err, reader.ErrChanged) {
		t.Errorf("a replaced object gave %v", err)
	}
	replies.Close()
	if _, err := NewReader(store, found[0], 0).ReadAt(make([]byte, 1), 0); err == nil || errors.Is(err, io.EOF) {
		t.Errorf("a companion that has gone gave %v", err)
	}
}

func TestSameRelease(t *testing.T) {
	for greeted, want := range map[string]bool{
		greeting("v0.3.0"): true, greeting("v0.3.0+dirty"): true, greeting("(devel)"): true,
		greeting("v0.3.1"): false, "rowfold-cluster v0.3.0\n": false, "rowfold-cluster (devel)\n": false, "": false,
	} {
		if isSameRelease(greeted, "v0.3.0") != want {
			t.Errorf("%q: want %v", greeted, want)
		}
	}
}
