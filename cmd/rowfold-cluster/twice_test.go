package main

import (
	"compress/gzip"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/s3test"
)

var countRows = []string{"--stat", "count", "-o", "csv"}

func counted(rows int) string { return fmt.Sprintf("count\n%d\n", rows) }

// A twiceRig has a log of so many rows: too few to be known by their text alone, or enough, or more than a head.
type twiceRig struct {
	*rig
	*s3test.Server
	rows int
}

func atEachSize(t *testing.T, test func(twiceRig)) {
	need(t, "go", buildPrograms)
	for _, rows := range []int{2, 100, 3000} {
		t.Run(fmt.Sprint(rows), func(t *testing.T) {
			r, server := newStoreRig(t)
			test(twiceRig{r, server, rows})
		})
	}
}

func TestMergeRefusesObjectsWithTheSameRows(t *testing.T) {
	atEachSize(t, func(r twiceRig) {
		log := accessLog(r.rows)
		r.Put("data/a.log", log)
		r.put("a.log", log)
		r.wantOutput(counted(r.rows), with(countRows, "--save", "saved.rf", "s3://data/a.log")...)
		r.wantOutput(counted(r.rows), with(countRows, "--state", "state.rf", "s3://data/a.log")...)
		r.wantOutput(counted(r.rows), with(countRows, "--save", "local.rf", "a.log")...)
		for key, text := range map[string][]byte{"a.log": accessLog(r.rows + 5), "old/a.log.1.gz": r.gzip(log, gzip.BestSpeed), "renamed": log} {
			r.Put("data/"+key, text)
			r.rowfold(with(countRows, "--save", "later.rf", "s3://data/"+key)...)
			for _, earlier := range []string{"saved.rf", "state.rf", "local.rf"} {
				r.wantRefusal(r.start("rowfold", "merge", earlier, "later.rf"), "s3://data/"+key+" is already in "+earlier)
			}
		}
	})
}

func TestStateFollowsTheTextOfObjects(t *testing.T) {
	atEachSize(t, func(r twiceRig) {
		log, args := accessLog(r.rows), with(countRows, "--state", "state.rf", "s3://data/")
		r.Put("data/a.log", log)
		r.wantOutput(counted(r.rows), args...)

		r.Put("data/a.log.gz", r.gzip(log, gzip.BestSpeed))
		r.wantRefusal(r.start("rowfold", args...), "a.log.gz has rows that were counted from s3://data/a.log")
		r.Delete("data/a.log")
		r.Put("data/b.log", []byte(strings.ReplaceAll(string(log), "2026", "2025")))
		r.wantOutput(counted(2*r.rows), args...)

		r.Delete("data/a.log.gz")
		r.Put("data/old/a.log", accessLog(r.rows+5))
		r.wantRefusal(r.start("rowfold", args...), "old/a.log has rows that were counted from")
		r.Put("data/old/a.log", log)
		r.wantOutput(counted(2*r.rows), args...)
		fetched := noteFetches(r.Server)
		if r.wantOutput(counted(2*r.rows), args...); fetched() != nil {
			r.Error("an object that was moved is fetched again")
		}

		r.put("a.log", log)
		r.wantRefusal(r.start("rowfold", with(args, "a.log")...), "a.log has rows that were counted from s3://data/a.log")
	})
}

func TestStateFollowsALogIntoS3(t *testing.T) {
	atEachSize(t, func(r twiceRig) {
		args := with(countRows, "--state", "state.rf", "in")
		r.put("in/a.log", accessLog(r.rows))
		r.wantOutput(counted(r.rows), args...)

		args = append(args, "s3://data/")
		r.Put("data/a.log.gz", r.gzip(accessLog(r.rows+5), gzip.BestSpeed))
		r.wantRefusal(r.start("rowfold", args...), "s3://data/a.log.gz has rows that were counted from in/a.log")
		r.put("in/a.log", accessLog(r.rows+5))
		r.wantOutput(counted(r.rows+5), args...)
		r.put("in/a.log", accessLog(r.rows+6))
		r.wantOutput(counted(r.rows+6), args...)
		r.must(os.Remove(r.dir + "/in/a.log"))
		r.wantOutput(counted(r.rows+6), args...)
	})
}

func TestObjectsThatAreOnlyAlikeAreAllCounted(t *testing.T) {
	r, server := newStoreRig(t)
	for day := range 3 { // CloudTrail writes one long line with no newline
		prefix := fmt.Sprint("data/", day)
		server.Put(prefix+"/trail.json", fmt.Appendf(nil, `{"id":"%s"}`, strings.Repeat("x", 2000+day)))
		server.Put(prefix+"/empty.json", nil)
		r.wantOutput(counted(1), with(countRows, "--save", fmt.Sprint(day, ".rf"), "s3://"+prefix)...)
		server.Put(prefix+"/small.json", []byte(`{"id":"x"}`))
		r.wantOutput(counted(2*day+2), with(countRows, "--state", "state.rf", "s3://"+prefix)...)
	}
	r.wantOutput(counted(3), "merge", "-o", "csv", "0.rf", "1.rf", "2.rf")

	server.Put("data/0/trail.json", fmt.Appendf(nil, "{\"id\":\"%s\"}\n{}", strings.Repeat("x", 2000)))
	r.wantOutput(counted(2), with(countRows, "--save", "grown.rf", "s3://data/0/trail.json")...)
	r.wantRefusal(r.start("rowfold", "merge", "0.rf", "grown.rf"), "counted twice")
}
