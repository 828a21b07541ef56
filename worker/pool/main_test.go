package pool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// roleVariable makes the test binary play a part other than a worker or the tests.
const roleVariable = "POOL_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "old version":
		writeRaw(encode(frame{kind: frameHello, payload: []byte("rowfold pool 0")}))
		hang()
	case "forgetful":
		_, err := Run(context.Background(), Settings{}, script("echo"))
		panic(fmt.Sprint("a stray child returned from Run: ", err))
	case "killed early":
		if f, err := os.OpenFile(os.Getenv("MARKER"), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_ = f.Close()
			raise(unix.SignalNum(os.Getenv("SIGNAL")))
		}
	}
	Serve("act", act)
	Serve("echo", func(c *Call) ([]byte, error) { return c.Payload, nil })
	if os.Getenv(roleVariable) == "parent" {
		playParent(os.Args[1], os.Args[2], os.Args[3])
	}
	os.Exit(m.Run())
}

// act plays out a payload of the form "VERB [N]". With N, attempts after the
// Nth behave. Whatever survives replies with the verb and the attempt.
func act(c *Call) ([]byte, error) {
	verb, limit, _ := strings.Cut(string(c.Payload), " ")
	reply := fmt.Appendf(nil, "%s@%d", verb, c.Attempt)
	if n, err := strconv.Atoi(limit); err == nil && c.Attempt > n {
		return reply, nil
	}
	whole := encode(frame{kind: frameReply, payload: reply})
	switch verb {
	case "panic":
		panic("out of cheese")
	case "exit":
		fmt.Fprintln(os.Stderr, strings.Repeat("chatter\n", 50_000)+"last words")
		os.Exit(7)
	case "quit":
		os.Exit(0)
	case "kill":
		raise(syscall.SIGKILL)
	case "interrupt":
		raise(syscall.SIGTERM)
	case "freeze":
		raise(syscall.SIGSTOP)
	case "tear":
		writeRaw(whole[:len(whole)-1])
		os.Exit(0)
	case "corrupt":
		whole[len(whole)-1] ^= 1
		writeRaw(whole)
	case "babble":
		writeRaw(bytes.Repeat([]byte{0xff}, 100))
	case "confuse":
		writeRaw(encode(frame{kind: frameTask}))
	case "hang":
		c.Progress()
		hang()
	case "crawl":
		for range 150 {
			c.Progress()
			time.Sleep(stallTimeout / 50)
		}
	case "await": // quiet until its file has something to read
		_, err := c.File.Read(make([]byte, 1))
		return reply, err
	case "hold":
		fmt.Fprintln(c.File, "running")
		hang()
	case "print":
		fmt.Println("a stray print")
	case "refuse":
		return nil, errors.New("no, thank you")
	case "read":
		return io.ReadAll(io.NewSectionReader(c.File, 0, 1<<20))
	case "setup":
		return c.Setup, nil
	case "env":
		return []byte(os.Getenv("COLOUR") + os.Getenv(handlerVariable)), nil
	case "fds":
		return []byte(strconv.Itoa(openFiles())), nil
	}
	return reply, nil
}

const stallTimeout = 400 * time.Millisecond

func hang() { time.Sleep(time.Hour) }

func raise(sig syscall.Signal) {
	_ = syscall.Kill(os.Getpid(), sig)
	hang()
}

func writeRaw(b []byte) { _, _ = syscall.Write(replyFD, b) }

func encode(f frame) []byte {
	var b bytes.Buffer
	_ = (&frameWriter{to: &b}).write(f)
	return b.Bytes()
}

func openFiles() (n int) {
	var stat syscall.Stat_t
	for fd := range 1024 {
		if syscall.Fstat(fd, &stat) == nil {
			n++
		}
	}
	return n
}

// script is a job whose tasks are payloads for act.
func script(tasks ...string) Job[string] {
	return Job[string]{
		Handler: "act",
		Tasks:   slices.Values(tasks),
		Request: func(task string, _ int) (Request, error) { return Request{Payload: []byte(task)}, nil },
		Done:    func(string, []byte) error { return nil },
		Name:    strconv.Quote,
	}
}

// shell is a job whose tasks are shell scripts, given the attempt as $1.
func shell(tasks ...string) Job[string] { return shellWith(Request{}, tasks...) }

func shellWith(req Request, tasks ...string) Job[string] {
	job := script(tasks...)
	job.Handler = ""
	job.Request = func(task string, attempt int) (Request, error) {
		req := req
		req.Args = []string{"sh", "-c", task, "sh", strconv.Itoa(attempt)}
		return req, nil
	}
	return job
}

type result struct {
	Summary
	err      error
	replies  []string
	attempts []Attempt[string]
}

// observe runs the job, and checks what must hold of every run.
func observe(ctx context.Context, t *testing.T, s Settings, job Job[string]) (r result) {
	t.Helper()
	var mu sync.Mutex
	var pids []int // unguarded, like attempts, for the race detector to check that hooks are serialised
	done, onStart := job.Done, job.OnStart
	job.Done = func(task string, reply []byte) error {
		mu.Lock()
		r.replies = append(r.replies, string(reply))
		mu.Unlock()
		return done(task, reply)
	}
	job.OnStart = func(a Attempt[string]) {
		pids = append(pids, a.PID)
		if onStart != nil {
			onStart(a)
		}
	}
	job.OnFinish = func(a Attempt[string]) { r.attempts = append(r.attempts, a) }
	r.Summary, r.err = Run(ctx, s, job)

	if len(pids) != len(r.attempts) {
		t.Errorf("%d attempts started, %d finished", len(pids), len(r.attempts))
	}
	for _, a := range r.attempts {
		if a.PID <= 0 || a.Start.IsZero() || a.End.Before(a.Start) || a.Worker >= r.Workers {
			t.Fatalf("bad record: %+v", a)
		}
		if _, err := syscall.Wait4(a.PID, nil, syscall.WNOHANG, nil); !errors.Is(err, syscall.ECHILD) {
			t.Errorf("process %d was not reaped", a.PID)
		}
	}
	return r
}

func (r result) wantReplies(t *testing.T, want ...string) {
	t.Helper()
	if r.err != nil || !slices.Equal(r.replies, want) {
		t.Fatalf("got %.200q, %v; want %.200q", r.replies, r.err, want)
	}
}

func (r result) wantError(t *testing.T, target error, phrases ...string) {
	t.Helper()
	if r.err == nil || target != nil && !errors.Is(r.err, target) {
		t.Fatalf("got error %v, want %v", r.err, target)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.err.Error(), phrase) {
			t.Errorf("%q is missing from:\n%v", phrase, r.err)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func newPipe(t *testing.T) (r, w *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { closeAll(r, w) })
	return r, w
}

// wantEOF waits until no process holds the other end of the pipe.
func wantEOF(t *testing.T, r *os.File) {
	t.Helper()
	_ = r.SetReadDeadline(time.Now().Add(30 * time.Second))
	if _, err := io.Copy(io.Discard, r); err != nil {
		t.Fatal("a process lives on:", err)
	}
}
