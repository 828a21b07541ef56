package ingest

import (
	"bufio"
	"runtime"
	"slices"
	"sync"
)

const (
	// usualChunk is enough text to be worth a goroutine, and little enough to stay in its cache.
	usualChunk = 512 << 10
	// maxChunk holds one of the frames that pzstd -19 writes, packed and unpacked.
	maxChunk = 64 << 20
	// chunkSlack lets a decoder copy whole words at the end of the text, and read on to io.EOF.
	chunkSlack = 64
)

// A splitter is a decoder that can find the end of a member without unpacking it.
type splitter interface {
	// take appends the next member to c, unless the chunk would outgrow room or
	// anything about the member is amiss. If it fails, it may have appended a part.
	take(packed *bufio.Reader, c *chunk, room int) bool
	// unpackAll appends the text of whole members. Any goroutine may call it.
	unpackAll(packed, text []byte) ([]byte, error)
}

// A chunk is some whole members, which a goroutine unpacks.
type chunk struct {
	packed  []byte
	maxText int

	done sync.WaitGroup // guards the rest
	text []byte
	err  error
}

func (c *chunk) size() int { return len(c.packed) + c.maxText }

var idleChunks = sync.Pool{New: func() any { return new(chunk) }}

// A readAhead is the chunks that are being unpacked, in the order of their text.
type readAhead struct {
	chunks   []*chunk
	used     int  // of the first chunk's text
	finished int  // how many chunks have been read
	blocked  bool // the member after the chunks must be unpacked as it is read
}

// startChunks keeps every core supplied, as far as memory allows. It starts with
// one chunk, since many inputs are opened only for their heads.
func (u *unpacker) startChunks(s splitter) {
	a := &u.ahead
	room := min(maxChunk, u.memory.limit()/4)
	for !a.blocked && len(a.chunks) <= min(a.finished, 2*runtime.GOMAXPROCS(0)) && unpackUsage.tryAddChunk(room, u.memory.limit()) {
		c := u.takeChunk(s, int(room))
		unpackUsage.removeChunk(room - int64(c.size()))
		if len(c.packed) == 0 {
			idleChunks.Put(c)
			return
		}
		c.done.Go(func() { c.text, c.err = s.unpackAll(c.packed, slices.Grow(c.text[:0], c.maxText+chunkSlack)) })
		a.chunks = append(a.chunks, c)
	}
}

func (u *unpacker) takeChunk(s splitter, room int) *chunk {
	c := idleChunks.Get().(*chunk)
	c.packed, c.maxText = c.packed[:0], 0
	for c.size() < usualChunk && !u.ahead.blocked {
		whole := len(c.packed)
		if !s.take(u.packed, c, room) {
			u.unread(c.packed[whole:])
			c.packed, u.ahead.blocked = c.packed[:whole], true
		}
	}
	return c
}

// unread gives back the last bytes of compressed data that were read.
func (u *unpacker) unread(tail []byte) {
	if len(tail) > 0 {
		buffered, _ := u.packed.Peek(u.packed.Buffered())
		u.source.again = slices.Concat(tail, buffered, u.source.again)
		u.packed.Reset(&u.source)
	}
}

// Read reads from the first chunk, and gives that chunk's error after its text.
func (a *readAhead) Read(p []byte) (n int, err error) {
	c := a.chunks[0]
	c.done.Wait()
	n = copy(p, c.text[a.used:])
	if a.used += n; a.used == len(c.text) {
		err = c.err
		a.dropFirst()
	}
	return n, noEOF(err)
}

func (a *readAhead) dropFirst() {
	c := a.chunks[0]
	c.done.Wait()
	unpackUsage.removeChunk(int64(c.size()))
	idleChunks.Put(c)
	a.chunks, a.used = slices.Delete(a.chunks, 0, 1), 0
	a.finished++
}

func (a *readAhead) drop() {
	for len(a.chunks) > 0 {
		a.dropFirst()
	}
}
