package main

import (
	"compress/gzip"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/s3test"
)

var sumState = []string{"--state", "sum.rf", "--stat", "count,sum(n)", "-o", "csv"}

func oneRow(n int) []byte { return fmt.Appendf(nil, "k,n\na,%d", n) } // an object's last line is whole

// noteFetches returns a function that gives the objects fetched since it was last called.
func noteFetches(server *s3test.Server) func() []string {
	var mutex sync.Mutex
	var fetched []string
	server.SetFault(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if mutex.Lock(); request.Header.Get("Range") != "" {
			fetched = append(fetched, request.URL.Path)
		}
		mutex.Unlock()
		serve(w, request)
	})
	return func() (since []string) {
		mutex.Lock()
		defer mutex.Unlock()
		since, fetched = slices.Sorted(slices.Values(fetched)), nil
		return since
	}
}

func TestStateFetchesOnlyNewObjects(t *testing.T) {
	r, server := newStoreRig(t)
	fetched, args := noteFetches(server), with(sumState, "s3://data/in/")
	step := func(want string, wantFetched ...string) {
		t.Helper()
		r.wantOutput("count,sum(n)\n"+want+"\n", args...)
		if got := fetched(); !slices.Equal(got, wantFetched) {
			t.Errorf("for %s it fetched %q, want %q", want, got, wantFetched)
		}
	}
	r.wantRefusal(r.start("rowfold", args...), "no object matches")
	server.Put("data/in/b.csv", oneRow(1))
	server.Put("data/in/c.gz", r.gzip(oneRow(10), gzip.BestSpeed))
	step("2,11", "/data/in/b.csv", "/data/in/c.gz")
	step("2,11")
	server.Put("data/in/a.csv", oneRow(1)) // it sorts first, and has another's ETag
	step("3,12", "/data/in/a.csv")

	server.Delete("data/in/b.csv")
	step("3,12")
	server.Put("data/in/b.csv", oneRow(2))
	r.wantRefusal(r.start("rowfold", args...), "s3://data/in/b.csv has been replaced")
	server.Put("data/in/b.csv", oneRow(1))
	step("3,12")
	server.Put("data/in/b.csv.gz", r.gzip(oneRow(1), gzip.BestSpeed))
	r.wantRefusal(r.start("rowfold", args...), "b.csv.gz has rows that were counted from s3://data/in/b.csv")
	server.Delete("data/in/b.csv.gz")
	fetched()

	r.put("local.csv", append(oneRow(100), '\n'))
	r.wantOutput("count,sum(n)\n4,112\n", with(sumState, "local.csv")...)
	args = append(args, "local.csv", "s3://data/in/a.csv", "s3://data/in/a.csv")
	step("4,112")
	r.wantOutput("count,sum(n)\n1,1\n", "--save", "a.rf", "--stat", "count,sum(n)", "-o", "csv", "s3://data/in/a.csv")
	r.wantRefusal(r.start("rowfold", "merge", "sum.rf", "a.rf"), "counted twice")

	fetched()
	args = []string{"--state", "a.rf", "--stat", "count,sum(n)", "-o", "csv", "s3://data/in/"}
	step("3,12", "/data/in/b.csv", "/data/in/c.gz")
	for _, name := range server.Names() {
		server.Delete(name)
	}
	step("3,12")
	for _, typo := range []string{"s3://data/inn/", "s3://data/i", "s3://data/in/*.log"} {
		r.wantRefusal(r.start("rowfold", with(sumState, "s3://data/in/*.csv", typo)...), typo+": no object matches")
	}
}

func TestStateCountsAnEmptyObjectOnceItIsFilled(t *testing.T) {
	r, server := newStoreRig(t)
	count := []string{"--state", "count.rf", "--header", "--stat", "count", "-o", "csv", "s3://data/"}
	for _, text := range [][]byte{nil, r.gzip(nil, gzip.BestSpeed), table(0)} {
		server.Put("data/a", text)
		r.wantOutput("count\n0\n", count...)
	}
	server.Put("data/a", table(2))
	r.wantOutput("count\n2\n", count...)
	r.wantOutput("count\n2\n", count...)
	server.Put("data/a", nil)
	r.wantRefusal(r.start("rowfold", count...), "has been replaced")
}

func TestKilledRunLosesAndDoublesNoObject(t *testing.T) {
	r, server := newStoreRig(t)
	args := with(sumState, "s3://data/")
	server.Put("data/a", oneRow(1))
	r.wantOutput("count,sum(n)\n1,1\n", args...)
	server.Put("data/b", oneRow(10))
	server.Put("data/c", oneRow(100))
	server.Put("data/d", oneRow(1000))
	asked, abandoned := make(chan struct{}), make(chan struct{})
	server.SetFault(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if request.URL.Path != "/data/d" {
			serve(w, request)
			return
		}
		close(asked)
		<-request.Context().Done()
		close(abandoned)
	})
	killed := r.start("rowfold", args...)
	<-asked
	r.must(killed.Process.Kill())
	<-abandoned // the companion has ended too
	r.finish(killed)

	server.SetFault(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if request.URL.Path == "/data/c" { // it expires between the listing and its turn
			server.Delete("data/c")
		}
		serve(w, request)
	})
	r.wantOutput("count,sum(n)\n3,1011\n", args...)
}

func TestStateOfAnOverviewAndOfAWindow(t *testing.T) {
	r, server := newStoreRig(t)
	window := []string{"--state", "window.rf", "--window", "2d", "--by", "bucket(time,'1d') as day", "-o", "csv", "s3://data/"}
	overview := []string{"-o", "json", "s3://data/"}
	for day := range 3 {
		server.Put(fmt.Sprint("data/", day), []byte(strings.ReplaceAll(string(accessLog(100+day)), "01/Mar/2026", fmt.Sprintf("0%d/Mar/2021", day+1))))
		r.wantOutput(r.rowfold(overview...).stdout, with(overview, "--state", "overview.rf")...)
		if got := r.rowfold(window...); day == 2 && got.stdout != "day,count\n2021-03-02T00:00:00Z,101\n2021-03-03T00:00:00Z,102\n" {
			t.Error(got)
		}
	}
}

func TestStateIsSmallForEachObject(t *testing.T) {
	const objects = 300
	r, server := newStoreRig(t)
	server.PageSize = 1000
	for i := range objects {
		server.Put(fmt.Sprintf("logs/AWSLogs/123456789012/elasticloadbalancing/us-east-1/2026/03/01/123456789012_elasticloadbalancing_us-east-1_app.shop.50dc6c495c0c9188_"+
			"20260301T%04dZ_10.0.0.%d_%.8s.log", i, i%3, rand.Text()), oneRow(1))
	}
	r.wantOutput("count,sum(n)\n300,300\n", with(sumState, "s3://logs")...)
	state, err := os.ReadFile(r.dir + "/sum.rf")
	if err != nil || len(state) > 100*objects {
		t.Errorf("%d bytes for %d objects: %v", len(state), objects, err)
	}
}

func TestFollowPollsThroughAnOutage(t *testing.T) {
	r, server := newStoreRig(t)
	follow := r.start("rowfold", with(sumState, "--follow", "--every", "100ms", "s3://data/in/")...)
	awaitResult := func(row string) {
		t.Helper()
		r.must(poll(func() error {
			if !strings.Contains(follow.stdout.String(), row) {
				return fmt.Errorf("%s was never printed: %s", row, &follow.stderr)
			}
			return nil
		}))
	}
	r.awaitText(follow, "no object matches")
	server.Put("data/in/a", oneRow(1))
	awaitResult("1,1\n")
	server.SetFault(func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	server.Put("data/in/b", oneRow(10))
	r.awaitText(follow, "until S3 answers again")
	server.SetFault(nil)
	awaitResult("2,11\n")

	server.Put("data/in/c", oneRow(100))
	r.must(syscall.Kill(-follow.Process.Pid, syscall.SIGINT)) // as Ctrl-C, which the companion gets too
	if got := r.finish(follow); got.status != 0 {
		t.Error(got)
	}
	r.wantOutput("count,sum(n)\n3,111\n", with(sumState, "s3://data/in/")...)
}
