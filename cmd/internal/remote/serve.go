package remote

import (
	"bufio"
	"encoding/gob"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// Main returns at once, unless this process was started as a [Companion]. Then it
// answers requests from the store that open gives, and ends when its parent does.
func Main(version func() string, open func(stallTimeout time.Duration) Store) {
	stallTimeout, err := time.ParseDuration(os.Getenv(serveVariable))
	if err != nil {
		return
	}
	// After Ctrl-C, the parent may still want to finish what it is reading.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	syscall.CloseOnExec(requestsFile) // the SDK may start a program that gives credentials
	if _, err := os.Stdout.WriteString(greeting(version())); err == nil {
		serve(open(stallTimeout), os.NewFile(requestsFile, "requests"), os.Stdout)
	}
	os.Exit(0)
}

// serve answers requests side by side, until there are no more.
func serve(store Store, requests io.Reader, replies io.Writer) {
	s := &server{replies: bufio.NewWriter(replies)}
	s.encoder = gob.NewEncoder(s.replies)
	for decoder := gob.NewDecoder(requests); ; {
		var r request
		if decoder.Decode(&r) != nil {
			return
		}
		go func() {
			var found []Snapshot
			var err error
			if r.Object == nil {
				found, err = store.Find(r.Name)
			} else {
				err = store.Fetch(*r.Object, r.Offset, r.Length, relay{s, r.ID})
			}
			s.send(reply{ID: r.ID, Found: found, Failure: failureOf(err)}, nil)
		}()
	}
}

type server struct {
	mutex   sync.Mutex
	replies *bufio.Writer
	encoder *gob.Encoder
}

// send ignores errors: they mean that the parent has gone, which ends the requests too.
func (s *server) send(r reply, data []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	r.Length = int64(len(data))
	_ = s.encoder.Encode(r)
	_, _ = s.replies.Write(data)
	_ = s.replies.Flush()
}

// A relay passes a response on as it arrives, so that only the parent holds the whole of it.
type relay struct {
	*server
	id uint64
}

const pieceSize = 64 << 10

var pieces = sync.Pool{New: func() any { return new([pieceSize]byte) }}

func (r relay) ReadFrom(body io.Reader) (total int64, err error) {
	piece := pieces.Get().(*[pieceSize]byte)
	defer pieces.Put(piece)
	for n := pieceSize; n == pieceSize && err == nil; total += int64(n) {
		if n, err = readSome(body, piece[:]); n > 0 {
			r.send(reply{ID: r.id}, piece[:n])
		}
	}
	return total, err
}
