package main

import (
	"compress/gzip"
	"debug/buildinfo"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/s3test"
)

// These tests are of rowfold itself, which has this program make its requests to S3.

func newStoreRig(t testing.TB) (*rig, *s3test.Server) {
	r, server := newLoneRig(t, false), s3test.New(t)
	r.env = append(r.env, "AWS_ENDPOINT_URL="+server.URL)
	return r, server
}

func (r *rig) rowfold(args ...string) ending {
	r.Helper()
	return r.finish(r.start("rowfold", args...))
}

func (r *rig) wantOutput(want string, args ...string) {
	r.Helper()
	if got := r.rowfold(args...); got.status != 0 || got.stdout != want {
		r.Errorf("%q: want %q, got %.600v", args, want, got)
	}
}

func TestObjectsAreReadAsFilesAre(t *testing.T) {
	r := newLoneRig(t, true)
	for i := range 12 {
		r.put(fmt.Sprintf("in/%02d/%d.csv.gz", i%3, i), r.gzip(table(100+i*1000), gzip.BestSpeed))
	}
	r.put("in/00/.hidden", []byte("not a table"))
	for _, marker := range []string{"ELBAccessLogTestFile", "00/_SUCCESS", "00/_temporary/0/0.csv"} {
		r.put("in/"+marker, []byte("not a table"))
	}
	large, packed := r.put("in/large.csv", table(400_000)), r.put("in/packed.gz", r.gzip(table(400_000), gzip.HuffmanOnly))
	teams, log := r.put("teams.csv", []byte("host,team\nh0,red\nh1,blue\n")), r.put("access.log", accessLog(500))
	r.must(os.WriteFile(r.dir+"/local.csv", []byte("host,ms\nh1,7\n"), 0o666))
	r.must(os.WriteFile(r.dir+"/q.toml", []byte(twoQueries), 0o666))
	ends := []string{"--by", "host", "--stat", "count,sum(ms),first(ms),last(ms)"}
	for _, args := range [][]string{
		with(ends, r.base+"/in"),
		with(ends, r.base+"/in/0[01]", "local.csv", r.base+"/in/**/1*.gz", packed, r.base+"/in/01/1.csv.gz"),
		{"--by", "team", teams, teams},
		with(ends, "--range-size", "300KB", large),
		{"--join", teams, "--on", "host", "--by", "team", "local.csv"},
		{"--queries", "q.toml", "--only", "hosts", "--where", "ms < 900", r.base + "/in/"},
		{"--print-rows", "--where", "ms > 999.8", r.base + "/in/"},
		{"--print-queries", log},
		{log},
		{"fields", r.base + "/in/02/", log},
	} {
		r.wantLocal(r.start("rowfold", args...), 0, args...)
	}
	bad := with(ends, r.put("bad.csv", append(table(200_000), "h1,oops\nh1,1\n"...)))
	r.wantLocal(r.start("rowfold", bad...), 1, bad...)
	r.wantRefusal(r.start("rowfold", r.base+"/i"), "no object matches")
	r.wantRefusal(r.start("rowfold", "s3://absent/"), "there is no bucket absent")
	r.wantRefusal(r.start("rowfold", "s3://"), "names no bucket")

	for i := range 2 {
		r.wantOutput("", with(ends, "--shard", fmt.Sprint(i+1, "/2"), "--save", fmt.Sprint(i, ".rf"), "local.csv", r.base+"/in")...)
	}
	r.wantLocal(r.start("rowfold", "merge", "0.rf", "1.rf"), 0, with(ends, "local.csv", r.base+"/in")...)
}

func TestQueriesFileJoinsAnObject(t *testing.T) {
	r, server := newStoreRig(t)
	server.Put("data/a.csv", []byte("host,ms\nh0,1\n"))
	server.Put("data/teams.csv", []byte("host,team\nh0,red\n"))
	r.put("in/q.toml", []byte("[teams]\nby = 'team'\njoin = 's3://data/teams.csv'\non = 'host'\n"))
	r.wantOutput("team,count\nred,1\n", "--queries", "in/q.toml", "--only", "teams", "-o", "csv", "s3://data/a.csv")
}

func TestDatesWithNoYearAreNotAfterTheObject(t *testing.T) {
	r, server := newStoreRig(t)
	server.Put("data/log/syslog", []byte("Mar  1 08:00:00 web cron[1]: started\nMar  1 08:00:01 web cron[1]: ended\n"))
	for _, name := range []string{"s3://data/log/syslog", "s3://data/log/"} {
		r.wantOutput("count\n2\n", "--until", fmt.Sprint(s3test.Stored.Year(), "-04-01"), "--stat", "count", "-o", "csv", name)
	}
}

func TestRowfoldOutlastsAFaultyStore(t *testing.T) {
	r, server := newStoreRig(t)
	server.Put("data/a.gz", r.gzip(table(300_000), gzip.HuffmanOnly))
	server.Put("data/b.csv", table(200_000))
	server.Put("data/c.gz", r.gzip(table(1000), gzip.BestSpeed))
	var requests atomic.Int64
	server.SetFault(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		switch n := requests.Add(1); {
		case n%7 == 0:
			s3test.Drop()
		case n == 5:
			s3test.Cut(w, request, serve, 10, func() { <-request.Context().Done() })
		default:
			s3test.Cut(w, request, serve, 70_001, func() {})
		}
	})
	count := []string{"--stat", "count", "-o", "csv", "--stall-timeout", "3s"}
	r.wantOutput("count\n501000\n", with(count, "s3://data/")...)

	server.SetFault(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if serve(w, request); request.Header.Get("Range") != "" {
			server.Put("data/b.csv", table(200_001))
		}
	})
	r.wantRefusal(r.start("rowfold", with(count, "s3://data/b.csv")...), "s3://data/b.csv: the file changed")
}

// No object but the first is served until many are asked for.
func TestSmallObjectsAreFetchedSideBySide(t *testing.T) {
	const objects, together = 100, 12
	r, server := newStoreRig(t)
	for i := range objects {
		server.Put(fmt.Sprintf("data/%03d.gz", i), r.gzip(table(10), gzip.BestSpeed))
	}
	for _, command := range [][]string{{"--stat", "count"}, {"--print-rows"}, {"fields"}} {
		var fetches atomic.Int64
		enough := make(chan struct{})
		server.SetFault(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
			if strings.HasSuffix(request.URL.Path, ".gz") {
				if fetches.Add(1) == together {
					close(enough)
				}
				if request.URL.Path != "/data/000.gz" {
					select {
					case <-enough:
					case <-request.Context().Done():
					}
				}
			}
			serve(w, request)
		})
		if got := r.rowfold(with(command, "s3://data")...); got.status != 0 || fetches.Load() != objects {
			t.Errorf("%q: %d requests for %d objects: %.600v", command, fetches.Load(), objects, got)
		}
	}
}

func TestSmallObjectsAreFetchedWithinTheBudget(t *testing.T) {
	const objects, budgetMiB = 100, 64
	r, server := newStoreRig(t)
	nearlyAMiB := table(100_000)
	for i := range objects {
		server.Put(fmt.Sprint("data/", i), nearlyAMiB)
	}
	var waiting atomic.Int64
	server.SetFault(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if n := waiting.Add(1); n > budgetMiB/4 {
			t.Errorf("%d objects are fetched at once", n)
		}
		time.Sleep(10 * time.Millisecond) // so that requests overlap
		waiting.Add(-1)
		serve(w, request)
	})
	r.wantOutput(counted(objects*100_000), with(countRows, "--memory", fmt.Sprint(budgetMiB, "MiB"), "s3://data/")...)
}

func TestStrayObjectIsNamedWithAWayRound(t *testing.T) {
	r, server := newStoreRig(t)
	server.Put("data/a/1.log", accessLog(5))
	server.Put("data/README", []byte("These are logs\n"))
	if got := r.rowfold("--by", "status", "s3://data/"); got.status != 2 || !strings.Contains(got.stderr, "data/README") || !strings.Contains(got.stderr, "with a pattern") {
		t.Error(got)
	}
	r.wantOutput(counted(5), with(countRows, "s3://data/**/*.log")...)
}

// The SDK would slow the start of every run and every worker.
func TestRowfoldDoesNotLinkTheSDK(t *testing.T) {
	need(t, "go", buildPrograms)
	info, err := buildinfo.ReadFile(filepath.Join(home, "rowfold"))
	if err != nil || strings.Contains(info.String(), "github.com/aws/") {
		t.Errorf("it was built from %v, %v", info, err)
	}
}

func TestCompanionIsFoundOrAskedFor(t *testing.T) {
	r, server := newStoreRig(t)
	server.Put("data/a.csv", table(3))
	program, err := os.ReadFile(filepath.Join(home, "rowfold"))
	r.must(err)
	r.must(os.WriteFile(r.dir+"/rowfold", program, 0o777))
	try := func(path string, status int, want string) {
		t.Helper()
		var p *process
		r.must(poll(func() error { // a file that was just written may be busy
			p, err = launch(r.dir, slices.Concat(r.env, []string{"PATH=" + path}), r.dir+"/rowfold", "--stat", "count", "s3://data/a.csv")
			return err
		}))
		if got := r.finish(p); got.status != status || !strings.Contains(got.stdout+got.stderr, want) {
			t.Errorf("with PATH=%s, want %q: %v", path, want, got)
		}
	}
	try(r.dir, 1, "go install ./cmd/rowfold-cluster")
	try(home, 0, "3")
	r.must(os.WriteFile(r.dir+"/rowfold-cluster", []byte("#!/bin/sh\necho rowfold-cluster v0.2.0\n"), 0o777))
	try(r.dir, 1, `says "rowfold-cluster v0.2.0"`)
	try(home, 0, "3")
}

// BenchmarkSmallObjects reads 3,000 gzip objects of 200 lines, from a store that takes 30 ms for each request.
func BenchmarkSmallObjects(b *testing.B) {
	const objects, rows = 3000, 200
	r, server := newStoreRig(b)
	server.PageSize = 1000
	object := r.gzip(accessLog(rows), gzip.DefaultCompression)
	for i := range objects {
		server.Put(fmt.Sprintf("logs/2026/03/%04d.log.gz", i), object)
	}
	server.SetFault(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		time.Sleep(30 * time.Millisecond)
		serve(w, request)
	})
	for b.Loop() {
		r.wantOutput(fmt.Sprintf("count\n%d\n", objects*rows), "--where", "status > 0", "--stat", "count", "-o", "csv", "s3://logs/2026/")
	}
}
