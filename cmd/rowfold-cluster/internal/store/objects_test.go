package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/s3test"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/worker"
)

func newS3(t *testing.T) (*s3test.Server, *Roots) {
	server := s3test.New(t)
	s3test.UseEndpoint(t, server.URL)
	roots, err := Anywhere()
	check(t, err)
	return server, roots
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readAll(t *testing.T, roots *Roots, location string) ([]byte, error) {
	file, err := roots.For(location).Read(t.Context(), location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

const tableRows = 250_000

// tables returns one table, plain and packed, each too large to be fetched whole.
func tables(t *testing.T) map[string][]byte {
	random, text := rand.New(rand.NewPCG(1, 2)), []byte("k,v\n")
	for range tableRows {
		text = fmt.Appendf(text, "k,%d\n", random.Uint32())
	}
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, err := zip.Write(text)
	check(t, errors.Join(err, zip.Close()))
	return map[string][]byte{"t.csv": text, "t.gz": packed.Bytes(), "t.zst": zstd.EncodeTo(nil, text)}
}

func countRows(ctx context.Context, roots *Roots, name string) (int64, error) {
	inputs, err := roots.For(name).Find(ctx, name)
	if err != nil {
		return 0, err
	}
	_, summary, err := worker.Collect(ctx, worker.Job{Pinned: roots.Pinned(ctx, inputs, 0), Query: aggregate.Query{By: []string{"k"}}})
	return summary.Rows.Read, err
}

func TestProgressReachesTheSizeOfTheObjects(t *testing.T) {
	server, roots := newS3(t)
	var size int64
	for name, data := range tables(t) {
		server.Put("data/"+name+"/part", data)
		size += int64(len(data))
	}
	inputs, err := roots.objects.Find(t.Context(), "s3://data/")
	check(t, err)
	var last [2]int64
	job := worker.Job{Pinned: roots.Pinned(t.Context(), inputs, 0), Query: aggregate.Query{By: []string{"k"}}}
	job.Progress = func(done, total int64) { last = [2]int64{done, total} }
	if _, _, err := worker.Collect(t.Context(), job); err != nil || last[1] != size || last[0] < size-int64(len("k,v\n")) {
		t.Errorf("it ended at %v of %d bytes, with the error %v", last, size, err)
	}
}

func isPastTheHead(r *http.Request) bool {
	return r.Header.Get("Range") != "" && !strings.HasPrefix(r.Header.Get("Range"), "bytes=0-")
}

// No response is ever whole, so only reads that resume can finish.
func TestCutReadsResume(t *testing.T) {
	server, roots := newS3(t)
	ctx := WithStallTimeout(t.Context(), time.Second)
	for name, data := range tables(t) {
		server.Put("data/"+name, data)
		var requests atomic.Int64
		server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			switch requests.Add(1) {
			case 3:
				s3test.Drop()
			case 5:
				w.WriteHeader(http.StatusServiceUnavailable)
			case 7:
				s3test.Cut(w, r, serve, 10, func() { <-r.Context().Done() })
			default:
				s3test.Cut(w, r, serve, 50_001, func() {})
			}
		})
		if rows, err := countRows(ctx, roots, "s3://data/"+name); rows != tableRows || err != nil || requests.Load() < 8 {
			t.Errorf("%s: %d rows after %d requests: %v", name, rows, requests.Load(), err)
		}
	}
}

func TestFailureIsNeverAnEnd(t *testing.T) {
	server, roots := newS3(t)
	faults := map[string]s3test.Fault{
		"dropped": func(http.ResponseWriter, *http.Request, http.HandlerFunc) { s3test.Drop() },
		"empty": func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			s3test.Cut(w, r, serve, 0, func() {})
		},
		"stalled before the headers": func(_ http.ResponseWriter, r *http.Request, _ http.HandlerFunc) { <-r.Context().Done() },
		"stalled after the headers": func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			s3test.Cut(w, r, serve, 0, func() { <-r.Context().Done() })
		},
	}
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if isPastTheHead(r) {
			faults[strings.Split(r.URL.Path, "/")[2]](w, r, serve)
		} else {
			serve(w, r)
		}
	})
	var cases sync.WaitGroup // they spend their time waiting
	for name, data := range tables(t) {
		for kind := range faults {
			name := "data/" + kind + "/" + name
			server.Put(name, data)
			cases.Go(func() {
				rows, err := countRows(WithStallTimeout(t.Context(), time.Second), roots, "s3://"+name)
				if !errors.Is(err, fault.ErrUnavailable) || errors.Is(err, io.EOF) || strings.Contains(name, "stalled") && !strings.Contains(err.Error(), "--stall-timeout") {
					t.Errorf("%s: %d rows, and the error %v", name, rows, err)
				}
			})
		}
	}
	cases.Wait()
}

func TestFind(t *testing.T) {
	server, roots := newS3(t)
	for _, key := range []string{"r[1].csv", "r1.csv", "r2.csv", "odd/a b+c%41.csv", "odd/\x01&<.csv", "d/", "d/a.csv", "d/a/b.csv", "d/.hidden", "d/.git/c", "d2/x", "e[1]/x", "e1"} {
		server.Put("data/"+key, []byte("k\n"))
	}
	for _, key := range []string{"d", "r[3].csv", "none/"} { // the first only marks a directory
		server.Put("data/"+key, nil)
	}
	server.Put("data/r3.csv", []byte("k\n"))
	server.Put("data/e1/x", []byte("k\n"))
	for name, want := range map[string][]string{
		"r[3].csv": {"r[3].csv"}, "e1": {"e1"}, "e1/": {"e1/x"}, "none": nil,
		"r[1].csv": {"r[1].csv"}, "r[12].csv": {"r1.csv", "r2.csv"}, "r[2].csv": {"r2.csv"},
		"odd/*": {"odd/\x01&<.csv", "odd/a b+c%41.csv"},
		"d":     {"d/a/b.csv", "d/a.csv"}, "d/": {"d/a/b.csv", "d/a.csv"}, "e[1]": {"e[1]/x"},
		"d*": {"d", "d/a/b.csv", "d/a.csv", "d2/x"}, "[de]*/": {"d/a/b.csv", "d/a.csv", "d2/x", "e1/x", "e[1]/x"}, "**/b.csv": {"d/a/b.csv"},
		"d/*.csv": {"d/a.csv"}, "d/.h*": {"d/.hidden"}, "{d,d2}/?": {"d/a/b.csv", "d2/x"},
		"absent": nil, "r[": nil,
	} {
		inputs, err := roots.objects.Find(t.Context(), "s3://data/"+name)
		var got []string
		for _, in := range inputs {
			got = append(got, strings.TrimPrefix(in.Name, "s3://data/"))
			if _, err := readAll(t, roots, in.Location); err != nil {
				t.Errorf("%q: %v", in.Location, err)
			}
		}
		if !slices.Equal(got, want) || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestEmptyPageDoesNotEndAListing(t *testing.T) {
	server, roots := newS3(t)
	for i := range 5 {
		server.Put(fmt.Sprint("data/", i), nil)
	}
	var requests atomic.Int64
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if requests.Add(1) != 2 {
			serve(w, r)
		}
	})
	if inputs, err := roots.objects.Find(t.Context(), "s3://data/"); len(inputs) != 5 {
		t.Errorf("got %v, %v", inputs, err)
	}
}

// Each bucket is named after its region, and redirects a request that was signed for another.
func TestBucketsInSeveralRegions(t *testing.T) {
	server, roots := newS3(t)
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		region, key, _ := strings.Cut(r.URL.Path[1:], "/")
		switch {
		case strings.Contains(r.Header.Get("Authorization"), "/"+region+"/s3/"):
			serve(w, r)
		case region == "af-south-1" && key != "": // only HeadBucket tells this one's
			w.WriteHeader(http.StatusBadRequest)
		default:
			w.Header().Set("X-Amz-Bucket-Region", region)
			w.WriteHeader(http.StatusMovedPermanently)
		}
	})
	for _, bucket := range []string{"eu-west-1", "us-east-1", "af-south-1", "eu-west-1"} {
		location := "s3://" + bucket + "/a"
		check(t, roots.objects.Write(t.Context(), location, strings.NewReader(bucket)))
		if data, err := readAll(t, roots, location); string(data) != bucket {
			t.Errorf("%s: %q, %v", bucket, data, err)
		}
	}
}

func TestDeniedMayBeAbsent(t *testing.T) {
	server, roots := newS3(t)
	server.SetFault(func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) { w.WriteHeader(http.StatusForbidden) })
	if _, err := roots.objects.Find(t.Context(), "s3://data/a"); !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "s3:ListBucket") {
		t.Errorf("got %v", err)
	}
}

func TestLargeWriteGoesInParts(t *testing.T) {
	defer func(size int) { firstPartSize = size }(firstPartSize)
	firstPartSize = 1000
	server, roots := newS3(t)
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.ContentLength > int64(firstPartSize) || r.URL.Path == "/data/refused" && r.URL.Query().Get("partNumber") == "2" {
			w.WriteHeader(http.StatusBadRequest)
		} else {
			serve(w, r)
		}
	})
	data := tables(t)["t.csv"][:3500]
	check(t, roots.objects.Write(t.Context(), "s3://data/part", bytes.NewReader(data)))
	if got, err := readAll(t, roots, "s3://data/part"); !bytes.Equal(got, data) {
		t.Errorf("got %d bytes of %d: %v", len(got), len(data), err)
	}
	if err := roots.objects.Write(t.Context(), "s3://data/refused", bytes.NewReader(data)); err == nil || len(server.Names()) != 1 {
		t.Errorf("got %v, and %q are left", err, server.Names())
	}
}

// rclone's server lists ETags bare, and quotes them in its headers.
func TestETagsCompareWithoutQuotes(t *testing.T) {
	server, roots := newS3(t)
	server.Put("data/d/t.csv", tables(t)["t.csv"])
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if !r.URL.Query().Has("list-type") {
			serve(w, r)
			return
		}
		listing := httptest.NewRecorder()
		serve(listing, r)
		_, _ = io.WriteString(w, strings.ReplaceAll(listing.Body.String(), `"`, "")) // the client may have gone
	})
	if rows, err := countRows(t.Context(), roots, "s3://data/d/"); rows != tableRows || err != nil {
		t.Errorf("%d rows: %v", rows, err)
	}
}

func TestNoCredentials(t *testing.T) {
	_, roots := newS3(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	if _, err := roots.objects.Find(t.Context(), "s3://data/a"); err == nil || !strings.Contains(err.Error(), "set AWS_PROFILE") {
		t.Errorf("got %v", err)
	}
}
