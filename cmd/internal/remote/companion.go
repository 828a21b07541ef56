package remote

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// Companion returns a store whose requests are made by the rowfold-cluster of this version.
// That is started at the first request, and ends when this process does.
func Companion(version func() string, stallTimeout time.Duration) Store {
	return companion(sync.OnceValues(func() (*client, error) { return startCompanion(version(), stallTimeout) }))
}

type companion func() (*client, error)

func (c companion) Find(name string) ([]Snapshot, error) { return c.call(request{Name: name}, nil) }

func (c companion) Fetch(object Snapshot, offset, length int64, to io.ReaderFrom) error {
	_, err := c.call(request{Object: &object, Offset: offset, Length: length}, to)
	return err
}

func (c companion) call(r request, to io.ReaderFrom) ([]Snapshot, error) {
	client, err := c()
	if err != nil {
		return nil, err
	}
	last := <-client.send(r, to)
	if last.Failure != nil {
		return nil, last.Failure
	}
	return last.Found, nil
}

// startCompanion looks beside this program, and then on the PATH.
func startCompanion(version string, stallTimeout time.Duration) (*client, error) {
	places := []string{companionName}
	if self, err := os.Executable(); err == nil {
		self, _ = filepath.EvalSymlinks(self) // if it has been deleted, there is nothing beside it
		places = []string{filepath.Join(filepath.Dir(self), companionName), companionName}
	}
	var refusal error
	for _, place := range places {
		if path, err := exec.LookPath(place); err == nil {
			c, err := start(path, version, stallTimeout)
			if err == nil {
				return c, nil
			}
			refusal = cmp.Or(refusal, err)
		}
	}
	return nil, fmt.Errorf("S3 is read through the program %s, %w.\nInstall it from rowfold's own archive, or in rowfold's source with `go install ./cmd/%[1]s`",
		companionName, cmp.Or(refusal, errors.New("which is neither beside rowfold nor on the PATH")))
}

func start(path, version string, stallTimeout time.Duration) (*client, error) {
	theirs, requests, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("which cannot be started: %w", err)
	}
	defer theirs.Close()
	cmd := exec.Command(path, "--version")
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), serveVariable+"="+stallTimeout.String()), []*os.File{theirs}
	cmd.Stdin, cmd.Stderr = os.Stdin, os.Stderr // a program that gives credentials may ask for a code
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		requests.Close()
		return nil, fmt.Errorf("which cannot be started: %w", err)
	}
	stop := func() error {
		requests.Close()
		_ = cmd.Process.Kill() // it has most likely ended
		return cmd.Wait()
	}
	replies := bufio.NewReader(output)
	if greeted, _ := replies.ReadString('\n'); !isSameRelease(greeted, version) { // no greeting is a wrong one
		_ = stop() // its version is the fault to report
		said := strings.TrimSuffix(strings.TrimSpace(greeted), " "+protocol)
		return nil, fmt.Errorf("which must be of release %s too, but %s says %.80q", version, path, said)
	}
	c := newClient(requests)
	go func() {
		err := c.receive(replies)
		c.failAll(fmt.Errorf("%s, which makes the requests to S3, ended: %w", companionName, cmp.Or(stop(), err)))
	}()
	return c, nil
}

// A client matches the companion's replies to its requests.
type client struct {
	sending  sync.Mutex // apart from the other, so that a full pipe of requests holds up no reply
	requests *gob.Encoder

	mutex   sync.Mutex
	lastID  uint64
	pending map[uint64]*call
	ended   *failure
}

type call struct {
	to   io.ReaderFrom
	last chan reply
}

func newClient(requests io.Writer) *client {
	return &client{requests: gob.NewEncoder(requests), pending: map[uint64]*call{}}
}

func (c *client) send(r request, to io.ReaderFrom) <-chan reply {
	last := make(chan reply, 1)
	c.mutex.Lock()
	if c.lastID++; c.ended != nil {
		last <- reply{Failure: c.ended}
	} else {
		r.ID, c.pending[c.lastID] = c.lastID, &call{to, last}
	}
	c.mutex.Unlock()

	c.sending.Lock()
	defer c.sending.Unlock()
	_ = c.requests.Encode(r) // if the companion has gone, failAll says why
	return last
}

// receive reads each piece of an object straight to where it is wanted. It returns only with an error.
func (c *client) receive(replies *bufio.Reader) error {
	for decoder := gob.NewDecoder(replies); ; { // of a bufio.Reader, it reads no more than it must
		var r reply
		if err := decoder.Decode(&r); err != nil {
			return err
		}
		c.mutex.Lock()
		waiting := c.pending[r.ID]
		if r.Length == 0 {
			delete(c.pending, r.ID)
		}
		c.mutex.Unlock()
		switch {
		case waiting == nil:
			return errors.New("it answered what was not asked")
		case r.Length == 0:
			waiting.last <- r
		default:
			if n, err := waiting.to.ReadFrom(io.LimitReader(replies, r.Length)); n < r.Length {
				return cmp.Or(err, io.ErrUnexpectedEOF)
			}
		}
	}
}

func (c *client) failAll(err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.ended = failureOf(err)
	for _, waiting := range c.pending {
		waiting.last <- reply{Failure: c.ended}
	}
}
