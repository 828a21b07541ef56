package main

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// A rig is one test's cluster: a task queue, and a place for inputs and scratch.
type rig struct {
	testing.TB
	temporal temporalServer
	s3       *s3.Client // nil on files
	id       string     // of the queue and the S3 prefix
	dir      string     // where commands run
	base     string     // holds in/ and scratch/
	env      []string
}

func newRig(t testing.TB, onS3 bool) *rig {
	r := newLoneRig(t, onS3)
	r.temporal = need(t, "temporal", startTemporal)
	r.env = append(r.env, "TEMPORAL_ADDRESS="+r.temporal.address)
	return r
}

// newLoneRig has no Temporal, and is for runs of rowfold alone.
func newLoneRig(t testing.TB, onS3 bool) *rig {
	r := &rig{TB: t, id: rand.Text(), dir: t.TempDir()}
	r.base = r.dir
	if onS3 {
		r.s3, r.base = need(t, "weed", startS3), "s3://data/"+r.id
		r.env = append(r.env, "AWS_ENDPOINT_URL="+*r.s3.Options().BaseEndpoint)
	}
	need(t, "go", buildPrograms)
	r.must(os.Mkdir(r.dir+"/in", 0o777))
	r.must(os.Mkdir(r.dir+"/scratch", 0o777))
	return r
}

// needCluster skips a test whose subtests would all be skipped, since it would count as passed.
func needCluster(t *testing.T) {
	t.Helper()
	need(t, "temporal", startTemporal)
	need(t, "go", buildPrograms)
}

func onEachStore(t *testing.T, test func(*rig)) {
	needCluster(t)
	t.Run("files", func(t *testing.T) { test(newRig(t, false)) })
	t.Run("s3", func(t *testing.T) { test(newRig(t, true)) })
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// put stores an input, and returns its name. An object has a copy at the relative path s3:/data/key.
func (r *rig) put(name string, data []byte) string {
	if r.s3 != nil {
		_, err := r.s3.PutObject(r.Context(), &s3.PutObjectInput{Bucket: new("data"), Key: new(r.id + "/" + name), Body: bytes.NewReader(data)})
		r.must(err)
		name = r.base + "/" + name
	}
	path := filepath.Join(r.dir, name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o777))
	r.must(os.WriteFile(path, data, 0o666))
	return name
}

func (r *rig) start(program string, args ...string) *process {
	p, err := launch(r.dir, r.env, filepath.Join(home, program), args...)
	r.must(err)
	r.Cleanup(p.kill)
	return p
}

func (r *rig) worker() *process {
	p := r.start("rowfold-cluster", "worker", "-v", "--queue", r.id, "--read", r.base+"/in", "--scratch", r.base+"/scratch")
	r.awaitText(p, "taking shards")
	return p
}

// run starts a client, and returns it with its run's id.
func (r *rig) run(shards int, args ...string) (*process, string) {
	id := "run-" + rand.Text()
	flags := []string{"run", "--queue", r.id, "--scratch", r.base + "/scratch", "--id", id, "--lost-after", "5s", "--shards", fmt.Sprint(shards)}
	return r.start("rowfold-cluster", append(flags, args...)...), id
}

func (r *rig) awaitText(p *process, text string) {
	r.Helper()
	r.must(poll(func() error {
		if said := p.stderr.String(); !strings.Contains(said, text) {
			return fmt.Errorf("%q was never said:\n%s", text, said)
		}
		return nil
	}))
}

type ending struct {
	status         int
	stdout, stderr string
}

func (e ending) String() string {
	return fmt.Sprintf("status %d, stderr %q, stdout %q", e.status, e.stderr, e.stdout)
}

// finish leaves out what only a cluster says.
func (r *rig) finish(p *process) ending {
	r.Helper()
	r.must(poll(func() error {
		select {
		case <-p.ended:
			return nil
		default:
			return fmt.Errorf("%s never ended:\n%s", p, &p.stderr)
		}
	}))
	lines := slices.DeleteFunc(strings.SplitAfter(p.stderr.String(), "\n"), func(line string) bool {
		return strings.Contains(line, "`rowfold-cluster attach") || strings.Contains(line, "waiting for a")
	})
	return ending{p.ProcessState.ExitCode(), p.stdout.String(), strings.ReplaceAll(strings.Join(lines, ""), "rowfold-cluster:", "rowfold:")}
}

// wantLocal checks that a client ends as rowfold does with args on files, and leaves nothing.
func (r *rig) wantLocal(client *process, status int, args ...string) {
	r.Helper()
	onFiles := slices.Clone(args)
	for i, arg := range args {
		onFiles[i] = strings.Replace(arg, "s3://", "s3:/", 1)
	}
	got, want := r.finish(client), r.finish(r.start("rowfold", onFiles...))
	want.stdout, want.stderr = strings.ReplaceAll(want.stdout, "s3:/", "s3://"), strings.ReplaceAll(want.stderr, "s3:/", "s3://")
	if got != want || got.status != status {
		r.Errorf("%q, which should exit %d:\ncluster: %.600v\nlocal:   %.600v", args, status, got, want)
	}
	r.wantClean()
}

func (r *rig) wantRefusal(client *process, cause string) {
	r.Helper()
	if got := r.finish(client); got.status != 1 || got.stdout != "" || !strings.Contains(got.stderr, cause) {
		r.Errorf("%s: want a failure for %q, got %.600v", client, cause, got)
	}
	r.wantClean()
}

func (r *rig) wantClean() {
	r.Helper()
	left, err := filepath.Glob(r.dir + "/scratch/*")
	r.must(err)
	if r.s3 != nil {
		list, err := r.s3.ListObjectsV2(r.Context(), &s3.ListObjectsV2Input{Bucket: new("data"), Prefix: new(r.id + "/scratch")})
		r.must(err)
		for _, object := range list.Contents {
			left = append(left, *object.Key)
		}
	}
	if len(left) > 0 {
		r.Errorf("left in scratch: %q", left)
	}
}

func table(rows int) []byte {
	text := []byte("host,ms\n")
	for i := range rows {
		text = fmt.Appendf(text, "h%d,%d.%d\n", i*i%37, i*7919%1000, i%10)
	}
	return text
}

func (r *rig) gzip(text []byte, level int) []byte {
	var packed bytes.Buffer
	zip, err := gzip.NewWriterLevel(&packed, level)
	r.must(err)
	_, err = zip.Write(text)
	r.must(errors.Join(err, zip.Close()))
	return packed.Bytes()
}
