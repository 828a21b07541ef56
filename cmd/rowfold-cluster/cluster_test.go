package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"go.temporal.io/api/enums/v1"
)

var byHost = []string{"--by", "host,_file", "--stat", "count,mean(ms),p99(ms),distinct(ms),first(ms),last(ms),mode(ms)"}

func with(flags []string, more ...string) []string { return slices.Concat(flags, more) }

func TestRowfoldLinksNoCluster(t *testing.T) {
	list, err := exec.Command("go", "list", "-deps", "../rowfold").Output()
	if err != nil || !bytes.Contains(list, []byte("rowfold/worker")) {
		t.Fatalf("go list: %v\n%s", err, list)
	}
	for _, heavy := range []string{"rowfold-cluster", "temporal", "github.com/aws", "grpc"} {
		if bytes.Contains(list, []byte(heavy)) {
			t.Errorf("rowfold links %s", heavy)
		}
	}
}

func TestSameAsLocal(t *testing.T) {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = zip.Write(table(200_000))
	zip.Close()
	onEachStore(t, func(r *rig) {
		r.worker()
		r.worker()
		big, gz, empty := r.put("in/big.csv", table(300_000)), r.put("in/old.csv.gz", packed.Bytes()), r.put("in/empty.csv", nil)
		pairs := r.put("in/m.txt", bytes.Repeat([]byte("Oslo;-3.4\nLima;20.1\nOslo;1.0\n"), 9000))
		dirty := r.put("in/dirty.csv", bytes.ReplaceAll(table(50_000), []byte(",7.3\n"), []byte(",caf\xe9\n")))
		for _, c := range []struct {
			shards, status int
			args           []string
		}{
			{3, 0, []string{pairs}},
			{7, 0, with(byHost, big, empty, gz, dirty, "--skip-bad")},
			{2, 0, with(byHost, big, "--sort", "count", "--desc", "--top", "3", "-o", "json", "--range-size", "200KB")},
			{5, 0, with(byHost, empty)},
			{9, 0, with(byHost, r.put("in/tiny.csv", []byte("host,ms\na,1")))},
			{2, 2, []string{"--by", "hots", big}},
			{2, 2, []string{"--by", "hots", big, gz}},
			{2, 2, []string{"--by", "host(", big}},
			{2, 2, with(byHost, big, r.put("in/renamed.csv", []byte("host,millis\na,1\n")))},
			{2, 1, with(byHost, big, r.put("in/cut.gz", packed.Bytes()[:packed.Len()/2]))},
		} {
			client, _ := r.run(c.shards, c.args...)
			r.wantLocal(client, c.status, c.args...)
		}
	})
}

func TestPatternsAndLists(t *testing.T) {
	r := newRig(t, true)
	r.worker()
	a, b, c := r.put("in/a.csv", table(10)), r.put("in/b.csv", table(20)), r.put("in/c.txt", table(30))
	r.must(os.WriteFile(r.dir+"/list", []byte(c+"\r\n\r\n"), 0o666))
	client, _ := r.run(2, with(byHost, r.base+"/in/*.csv", "--files-from", "list")...)
	r.wantLocal(client, 0, with(byHost, a, b, c)...)
}

// More shards than a workflow has children, so that there is a tree.
func TestTree(t *testing.T) {
	r := newRig(t, false)
	r.worker()
	r.worker()
	args := with(byHost, r.put("in/a.csv", table(20_000)))
	client, id := r.run(70, args...)
	r.wantLocal(client, 0, args...)

	// A workflow with all the children it can have, against what docs/cluster.md says.
	about, err := r.temporal.DescribeWorkflow(r.Context(), id+"/1-64-0", "")
	r.must(err)
	info := about.RawResponse.GetWorkflowExecutionInfo()
	t.Logf("%d events, %d bytes", info.GetHistoryLength(), info.GetHistorySizeBytes())
	if info.GetHistoryLength() > 1100 || info.GetHistorySizeBytes() > 1<<20 {
		t.Error("the history is larger than the arithmetic allows")
	}

	// The second subtree starts in a quoted cell, and a fault cuts the first short.
	rows, cell := strings.Repeat("h1,4,z\n", 100_000), "h0,1,\""+strings.Repeat("h1,no,x\n", 12_000)+"\"\n"
	for status, text := range []string{rows + cell + "h2,3,y\n", "h1,bad,z\n" + rows} {
		args := with(byHost, r.put("in/b.csv", []byte("host,ms,note\n"+text)))
		client, _ := r.run(70, args...)
		r.wantLocal(client, status, args...)
	}
}

func TestFirstBadRowIsNotRetried(t *testing.T) {
	onEachStore(t, func(r *rig) {
		machine := r.worker()
		text := slices.Concat(table(40_000), []byte("h1,first\n"), bytes.Repeat([]byte("h2,later\n"), 40_000))
		args := with(byHost, r.put("in/good.csv", table(1000)), r.put("in/bad.csv", text))
		client, _ := r.run(6, args...)
		r.wantLocal(client, 1, args...)
		if said := client.stderr.String(); !strings.Contains(said, "bad.csv:40002:") {
			r.Errorf("the wrong row is blamed: %s", said)
		}
		for shard := 1; shard <= 6; shard++ {
			if said := machine.stderr.String(); strings.Count(said, fmt.Sprintf(" shard=%d ", shard)) > 1 {
				r.Errorf("shard %d ran again:\n%s", shard, said)
			}
		}
	})
}

func TestWrongGuessIsRedone(t *testing.T) {
	needCluster(t)
	for name, inCell := range map[string]string{"rows": "h1,5,x\n", "bad rows": "h1,no,x\n"} {
		t.Run(name, func(t *testing.T) {
			onEachStore(t, func(r *rig) {
				machine := r.worker()
				record := "h0,1,\"" + strings.Repeat(inCell, 40_000) + "\"\nh2,3,y\n"
				args := with(byHost, r.put("in/a.csv", []byte("host,ms,note\n"+strings.Repeat("h3,4,z\n", 20_000)+strings.Repeat(record, 3))))
				client, _ := r.run(7, args...)
				r.wantLocal(client, 0, args...)
				if said := machine.stderr.String(); strings.Count(said, "msg=folding") == strings.Count(said, " start=0 ") {
					r.Errorf("no shard was redone:\n%s", said)
				}
			})
		})
	}
}

// slowly are flags that keep a shard busy: nearly every attempt at a range is killed.
var slowly = []string{"--quiet", "--range-size", "16KB", "--chaos", "0.9"}

func TestLostMachine(t *testing.T) {
	r := newRig(t, false)
	lost := r.worker()
	args := with(byHost, r.put("in/a.csv", table(50_000)))
	client, _ := r.run(2, with(slowly, args...)...)
	r.awaitText(lost, "msg=folding")
	lost.kill()
	successor := r.worker()
	r.wantLocal(client, 0, args...)
	r.awaitText(successor, "attempt=2")
}

func TestAttach(t *testing.T) {
	onEachStore(t, func(r *rig) {
		args := with(byHost, r.put("in/a.csv", table(5000)), "--sort", "count", "--top", "5")
		client, id := r.run(4, args...)
		r.awaitText(client, "attach "+id)
		client.kill()
		r.worker()
		r.wantLocal(r.start("rowfold-cluster", "attach", id), 0, args...)
		r.must(r.temporal.GetWorkflow(r.Context(), id, "").Get(r.Context(), nil))
		r.wantRefusal(r.start("rowfold-cluster", "attach", id), "is over")
	})
}

func TestInterrupt(t *testing.T) {
	onEachStore(t, func(r *rig) {
		machine := r.worker()
		// Every attempt is killed, so the run cannot end before the signal comes.
		client, id := r.run(70, with(byHost, r.put("in/a.csv", table(50_000)), "--chaos", "0.999999999999")...)
		r.awaitText(client, "attach "+id)
		r.awaitText(machine, "msg=retrying")
		r.must(client.Process.Signal(syscall.SIGINT))
		if got := r.finish(client); got.status != 130 || got.stdout != "" {
			r.Errorf("got %v", got)
		}
		about, err := r.temporal.DescribeWorkflow(r.Context(), id, "")
		r.must(err)
		if status := about.RawResponse.GetWorkflowExecutionInfo().GetStatus(); status != enums.WORKFLOW_EXECUTION_STATUS_CANCELED {
			r.Errorf("the run is %s", status)
		}
		r.wantClean()
	})
}

func TestInputChangesMidRun(t *testing.T) {
	onEachStore(t, func(r *rig) {
		text := table(5000)
		client, id := r.run(3, with(byHost, r.put("in/a.csv", text))...)
		r.awaitText(client, "attach "+id)
		r.put("in/a.csv", bytes.ReplaceAll(text, []byte("h1,"), []byte("h2,")))
		r.worker()
		r.wantRefusal(client, "a.csv: the file changed")
	})
}

func TestGrowthIsLeftOut(t *testing.T) {
	r := newRig(t, false)
	args := with(byHost, r.put("in/a.csv", table(5000)))
	want := r.finish(r.start("rowfold", args...))
	client, id := r.run(3, args...)
	r.awaitText(client, "attach "+id)
	r.put("in/a.csv", table(6000))
	r.worker()
	if got := r.finish(client); got != want {
		t.Errorf("got %.300v, want %.300v", got, want)
	}
}

func TestOutsideTheRoots(t *testing.T) {
	onEachStore(t, func(r *rig) {
		r.worker()
		inside := r.put("in/a.csv", table(10))
		outside := []string{r.put("inner/a.csv", table(10))}
		if r.s3 == nil {
			r.must(os.Symlink("../inner/a.csv", r.dir+"/in/link.csv"))
			outside = append(outside, "in/link.csv", "in/../inner/a.csv")
		}
		for _, name := range outside {
			client, _ := r.run(2, with(byHost, inside, name)...)
			r.wantRefusal(client, name+": is outside the roots")
		}
		client, _ := r.run(2, with(byHost, inside, "--scratch", r.base+"/in")...)
		r.wantRefusal(client, "is outside the roots")
	})
}

// BenchmarkOverhead times whole commands on the same file: rowfold, and then
// rowfold-cluster with one worker, which has the same CPUs. ROWFOLD_BENCH_ROWS
// sets the size.
func BenchmarkOverhead(b *testing.B) {
	r := newRig(b, false)
	rows := cmp.Or(os.Getenv("ROWFOLD_BENCH_ROWS"), "1e8")
	made := r.finish(r.start("rowfold", "gen", "--rows", rows, "in/m.txt"))
	if made.status != 0 {
		b.Fatal(made.stderr)
	}
	r.worker()
	want := r.finish(r.start("rowfold", "in/m.txt"))
	measure := func(name string, start func() *process) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p := start()
				if <-p.ended; p.stdout.String() != want.stdout {
					b.Fatalf("a different answer: %s", &p.stderr)
				}
			}
		})
	}
	measure("local", func() *process { return r.start("rowfold", "in/m.txt") })
	for _, shards := range []int{1, 8, 64} {
		measure(fmt.Sprint("shards=", shards), func() *process {
			client, _ := r.run(shards, "in/m.txt")
			return client
		})
	}
}
