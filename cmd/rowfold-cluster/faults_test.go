package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/s3test"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/store"
)

// newFaultyRig keeps inputs and scratch on a server that the test can make misbehave.
// It holds a.gz, and the same file is there for a local run.
func newFaultyRig(t *testing.T) (r *rig, server *s3test.Server, input string) {
	r, server = newRig(t, false), s3test.New(t)
	r.base, r.env = "s3://data", append(r.env, "AWS_ENDPOINT_URL="+server.URL)
	packed := r.gzip(table(300_000), gzip.HuffmanOnly) // it stays too large to be fetched whole
	server.Put("data/in/a.gz", packed)
	return r, server, r.put("s3://data/in/a.gz", packed)
}

func TestFaultyStoreCostsNoShard(t *testing.T) {
	r, server, input := newFaultyRig(t)
	var requests atomic.Int64
	server.SetFault(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		switch n := requests.Add(1); {
		case n%7 == 0:
			s3test.Drop()
		case n == 12 && request.Method != http.MethodPut:
			<-request.Context().Done()
		case request.Header.Get("Range") != "":
			s3test.Cut(w, request, serve, 3000, func() {})
		default:
			serve(w, request)
		}
	})
	machine := r.worker()
	client, _ := r.run(2, with(byHost, input, "--stall-timeout", "3s")...)
	r.wantLocal(client, 0, with(byHost, input)...)
	if said := machine.stderr.String(); strings.Contains(said, "attempt=2") || len(server.Names()) != 1 {
		t.Errorf("the store holds %q, and the worker said:\n%s", server.Names(), said)
	}
}

func TestStalledStoreEndsTheAttempt(t *testing.T) {
	r, server, input := newFaultyRig(t)
	client, id := r.run(1, with(byHost, input, "--stall-timeout", "1s")...)
	r.awaitText(client, "attach "+id)
	server.SetFault(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if strings.HasSuffix(request.URL.Path, ".gz") {
			<-request.Context().Done()
		}
		serve(w, request)
	})
	r.awaitText(r.worker(), "stalled for 1s")
	server.SetFault(nil)
	r.wantLocal(client, 0, with(byHost, input)...)
}

// So S3 answers one whose s3:ListBucket is missing, or holds only under a prefix.
func TestAbsentObjectsAreDenied(t *testing.T) {
	r, server, input := newFaultyRig(t)
	server.SetFault(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if request.Method == http.MethodHead {
			trial := httptest.NewRecorder()
			if serve(trial, request); trial.Code == http.StatusNotFound {
				w.WriteHeader(http.StatusForbidden)
				return
			}
		}
		serve(w, request)
	})
	r.worker()
	client, _ := r.run(2, with(byHost, r.base+"/in/*.gz")...)
	r.wantLocal(client, 0, with(byHost, input)...)
	client, _ = r.run(2, with(byHost, r.base+"/in/absent")...)
	r.wantRefusal(client, "does not exist")
}

func TestAwkwardKeysOnARealServer(t *testing.T) {
	r := newRig(t, true)
	r.worker()
	exact, other, odd := r.put("in/r[1].csv", table(10)), r.put("in/r1.csv", table(20)), r.put("in/a b+c%41é.csv", table(30))
	client, _ := r.run(2, with(byHost, exact)...)
	r.wantLocal(client, 0, with(byHost, exact)...)
	client, _ = r.run(2, with(byHost, r.base+"/in/*")...)
	r.wantLocal(client, 0, with(byHost, odd, other, exact)...)
}

func TestPartTooLargeForOneRequest(t *testing.T) {
	s3test.UseEndpoint(t, *need(t, "weed", startS3).Options().BaseEndpoint)
	t.Setenv("AWS_ACCESS_KEY_ID", testKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", testSecret)
	roots, err := store.Anywhere()
	if err != nil {
		t.Fatal(err)
	}
	location, data := "s3://data/large/part", bytes.Repeat([]byte("0123456789abc"), 17<<20/13)
	if err := roots.For(location).Write(t.Context(), location, bytes.NewReader(data)); err != nil {
		t.Fatal(err)
	}
	object, err := roots.For(location).Read(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(object); !bytes.Equal(got, data) {
		t.Errorf("got %d bytes of %d: %v", len(got), len(data), err)
	}
}

// The groups outgrow the memory of each shard, of the merge and of the client.
func TestGroupsSpill(t *testing.T) {
	text := []byte("user\n")
	for i := range 600_000 {
		text = fmt.Appendf(text, "a-long-name-for-the-user-%d\n", i*7919%500_000)
	}
	onEachStore(t, func(r *rig) {
		r.worker()
		args := []string{"--by", "user", "--sort", "count", "--desc", "--top", "5", r.put("in/a.csv", text)}
		client, _ := r.run(2, with(args, "--memory", "32MiB", "--verbose")...)
		got, want := r.finish(client), r.finish(r.start("rowfold", args...))
		if got.status != 0 || got.stdout != want.stdout || !strings.Contains(got.stderr, "spilled") {
			r.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestInputNamedTwice(t *testing.T) {
	r := newRig(t, false)
	r.worker()
	args := with(byHost, r.put("in/a.csv", table(10)), "in/a.csv")
	client, _ := r.run(2, args...)
	r.wantLocal(client, 0, args...)
}

func TestIDIsFreeOnceTheClientReturns(t *testing.T) {
	r := newRig(t, false)
	args := with(byHost, r.put("in/a.csv", table(10)), "--id", r.id)
	first, _ := r.run(1, args...)
	r.awaitText(first, "attach "+r.id)
	second, _ := r.run(1, args...)
	if got := r.finish(second); got.status != 1 || !strings.Contains(second.stderr.String(), "is not over") {
		t.Errorf("a second run with the same id: %v", got)
	}
	r.worker()
	want := r.finish(first)
	for i := range 10 {
		if i%3 == 2 { // a run that failed frees it too
			failing, _ := r.run(1, with(byHost, r.put("in/bad.csv", append(table(10), "a,b\n"...)), "--id", r.id)...)
			<-failing.ended
		}
		client, _ := r.run(1, args...)
		if <-client.ended; r.finish(client) != want || want.status != 0 {
			t.Fatalf("run %d: %s", i, &client.stderr)
		}
	}
}

func TestNewerManifestIsRefused(t *testing.T) {
	r := newRig(t, false)
	client, id := r.run(2, with(byHost, r.put("in/a.csv", table(10)))...)
	r.awaitText(client, "attach "+id)
	manifests, err := filepath.Glob(r.dir + "/scratch/*/manifest")
	r.must(err)
	text, err := os.ReadFile(manifests[0])
	r.must(err)
	r.must(os.WriteFile(manifests[0], bytes.Replace(text, []byte(`"Query":{`), []byte(`"Query":{"later":1,`), 1), 0o600))
	r.worker()
	r.wantRefusal(client, "must be of the same release")
}

func TestScratchAndOutputsAreAsPrivateAsTheInput(t *testing.T) {
	r := newRig(t, false)
	input := r.put("in/a.csv", table(10))
	r.must(os.Chmod(filepath.Join(r.dir, input), 0o600))
	client, id := r.run(2, with(byHost, input)...)
	r.awaitText(client, "attach "+id)
	client.kill()
	r.worker()
	var made []string
	r.must(poll(func() error {
		if made, _ = filepath.Glob(r.dir + "/scratch/*/1-2-0"); len(made) == 0 {
			return fs.ErrNotExist
		}
		return nil
	}))
	wantPrivate := func(paths ...string) {
		for _, path := range paths {
			if info, err := os.Stat(path); err != nil || info.Mode()&0o077 != 0 {
				t.Errorf("%s: %v, %v", path, info, err)
			}
		}
	}
	wantPrivate(made[0], filepath.Dir(made[0]), filepath.Dir(made[0])+"/manifest")

	r.put("notes.txt", []byte("not to be lost\n"))
	if got := r.finish(r.start("rowfold-cluster", "attach", id, "--save", "notes.txt")); got.status != 2 || !strings.Contains(got.stderr, "--force") {
		t.Errorf("got %v", got)
	}
	r.wantLocal(r.start("rowfold-cluster", "attach", id, "--force", "--save", "notes.txt", "--report", "a.html"), 0, with(byHost, input)...)
	wantPrivate(r.dir+"/notes.txt", r.dir+"/a.html")
}

func TestArgumentsThatAreNotUTF8(t *testing.T) {
	r := newRig(t, false)
	if os.WriteFile(r.dir+"/in/caf\xe9.csv", []byte("host,ms\ncaf\xe9,1\ncaf\xe8,2\n"), 0o666) != nil {
		t.Skip("this file system refuses such names")
	}
	r.worker()
	args := with(byHost, "in/caf\xe9.csv", "--where", "host = 'caf\xe9'", "--raw")
	client, _ := r.run(2, args...)
	if r.wantLocal(client, 0, args...); !strings.Contains(client.stdout.String(), "caf\xe9,in/caf\xe9.csv,1,") {
		t.Errorf("got %q", &client.stdout)
	}
}

func TestDirectory(t *testing.T) {
	onEachStore(t, func(r *rig) {
		r.worker()
		r.put("in/logs/a/deep.csv", table(200))
		r.put("in/logs/.hidden.csv", table(300))
		dir := strings.TrimSuffix(r.put("in/logs/a.csv", table(100)), "/a.csv")
		if r.s3 == nil {
			r.must(os.Symlink("a.csv", r.dir+"/in/logs/link.csv"))
		}
		client, _ := r.run(3, with(byHost, dir)...)
		r.wantLocal(client, 0, with(byHost, dir)...)
	})
}
