package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/s3test"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker"
)

func TestMain(m *testing.M) {
	worker.Main()
	m.Run()
}

func TestRoots(t *testing.T) {
	s3test.UseEndpoint(t, "http://127.0.0.1:0") // nothing here should send a request
	dir := t.TempDir()
	err := errors.Join(os.Mkdir(dir+"/in", 0o777), os.Mkdir(dir+"/inner", 0o777),
		os.WriteFile(dir+"/in/a", []byte("a"), 0o666), os.WriteFile(dir+"/inner/b", []byte("b"), 0o666),
		os.Symlink(dir+"/in", dir+"/alias"), os.Symlink(dir+"/in/a", dir+"/in/near"), os.Symlink("../inner", dir+"/in/far"))
	roots, errRoots := Within(dir+"/alias", "s3://data/in")
	if err != nil || errRoots != nil {
		t.Fatal(err, errRoots)
	}
	for _, name := range []string{"/in/a", "/alias/a", "/in/near", "/inner/../in/a"} {
		if data, err := readAll(t, roots, dir+name); string(data) != "a" {
			t.Errorf("%s: %q, %v", name, data, err)
		}
	}
	for _, location := range []string{
		dir + "/inner/b", dir + "/in/../inner/b", dir + "/in/far/b", dir + "/in/far/new", dir + "/in/far/../b", dir + "/in/..", "in/a", "",
		"s3://other/in/a", "s3://data/inner/a", "s3://data/a", "s3://data/in/../a", "s3://data2/in/a", "s3://",
	} {
		s := roots.For(location)
		_, errOpen := s.Open(t.Context(), Snapshot{Location: location})
		_, errRead := s.Read(t.Context(), location)
		for i, err := range []error{errOpen, errRead, s.Write(t.Context(), location, nil), s.RemoveDir(t.Context(), location)} {
			if !errors.Is(err, ErrOutside) {
				t.Errorf("%s, use %d: %v", location, i, err)
			}
		}
	}
}

func TestShardFetchesLittleBeyondItsShare(t *testing.T) {
	const rows, shards, spare = 1 << 20, 4, 1 << 20
	for _, row := range []string{"h1,12,plain text\n", "h1,12,\"two\nlines\"\n"} {
		text := append([]byte("host,ms,note\n"), bytes.Repeat([]byte(row), rows)...)
		var read int64
		for index := 1; index <= shards; index++ {
			var fetched atomic.Int64
			object := &ranged{size: int64(len(text)), get: func(p []byte, offset int64) error {
				fetched.Add(int64(copy(p, text[offset:])))
				return nil
			}}
			_, summary, err := worker.Collect(t.Context(), worker.Job{
				Pinned: []reader.Pinned{{Name: "a.csv", Size: object.size, Open: func() (io.ReaderAt, error) { return object, nil }}},
				Query:  aggregate.Query{By: []string{"host"}}, Shard: worker.Shard{Index: index, Count: shards}, RangeSize: 4 << 20,
			})
			if err != nil || fetched.Load() > object.size/shards+spare {
				t.Errorf("%q, shard %d: fetched %d of %d bytes, error %v", row, index, fetched.Load(), object.size, err)
			}
			read += summary.Rows.Read
		}
		if read != rows {
			t.Errorf("%q: read %d rows of %d", row, read, rows)
		}
	}
}

func TestRangedReadsAheadOfAStream(t *testing.T) {
	var text []byte
	for i := 0; len(text) < 3*mostRequest; i++ {
		text = fmt.Appendln(text, i)
	}
	var requests atomic.Int64
	object := &ranged{size: int64(len(text)), get: func(p []byte, offset int64) error {
		requests.Add(1)
		copy(p, text[offset:])
		return nil
	}}
	got := new(bytes.Buffer)
	_, err := io.CopyBuffer(struct{ io.Writer }{got}, io.NewSectionReader(object, 0, object.size), make([]byte, 5000))
	if err != nil || !bytes.Equal(got.Bytes(), text) || requests.Load() > 10 {
		t.Errorf("%d bytes of %d in %d requests, error %v", got.Len(), len(text), requests.Load(), err)
	}
}
