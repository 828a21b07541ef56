package spill

import (
	"bytes"
	"encoding/binary"
	"sort"
)

// A Run is records in order, in pages that are each in memory or on disk. A record
// is the lengths of its key and its value, and then the two. A Run is safe for
// concurrent use.
type Run struct {
	Len  int   // in records
	Size int64 // in bytes

	pages []page
	file  *File
}

type page struct {
	data   []byte // nil if it is on disk
	extent Extent
	before int    // how many records earlier pages hold
	first  []byte // the start of its first key
}

// firstKeySize is enough of a key to cut runs into ranges by.
const firstKeySize = 64

// Close gives back the run's space on disk.
func (r *Run) Close() { r.file.Close() }

// join appends the records of another run.
func (r *Run) join(other *Run) {
	for _, p := range other.pages {
		p.before += r.Len
		r.pages = append(r.pages, p)
	}
	r.Len, r.Size = r.Len+other.Len, r.Size+other.Size
}

// shortFrame is the size of the two lengths, if each is below 128.
const shortFrame = 2

func appendRecord(dst, key, value []byte) []byte {
	if len(key)|len(value) < 0x80 {
		dst = append(dst, byte(len(key)), byte(len(value)))
	} else {
		dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(len(key))), uint64(len(value)))
	}
	return append(append(dst, key...), value...)
}

// frame returns where the key of the first record in data starts and ends, and where its value ends.
func frame(data []byte) (keyStart, keyEnd, end int) {
	if data[0]|data[1] < 0x80 {
		return 2, 2 + int(data[0]), 2 + int(data[0]) + int(data[1])
	}
	return longFrame(data)
}

func longFrame(data []byte) (keyStart, keyEnd, end int) {
	key, n := binary.Uvarint(data)
	value, m := binary.Uvarint(data[n:])
	return n + m, n + m + int(key), n + m + int(key+value)
}

// A runWriter makes a run of records that come in order.
type runWriter struct {
	sorter *Sorter
	run    Run
	page   []byte
	before int
	err    error
}

// added ends a record that the caller has appended to the page.
func (w *runWriter) added() {
	w.run.Len++
	if len(w.page) >= w.sorter.pageSize {
		w.flush()
	}
}

func (w *runWriter) flush() {
	if len(w.page) == 0 {
		return
	}
	s, size := w.sorter, int64(len(w.page))
	start, end, _ := frame(w.page)
	p := page{before: w.before, first: bytes.Clone(w.page[start:min(end, start+firstKeySize)])}
	if p.data = s.buffers.keep(w.page); p.data == nil && w.err == nil {
		p.extent, w.err = w.run.file.Append(w.page)
	}
	if size > s.largestPage.Load() {
		s.largestPage.Store(size)
	}
	w.run.pages, w.run.Size = append(w.run.pages, p), w.run.Size+size
	w.page, w.before = w.page[:0], w.run.Len
}

func (w *runWriter) finish() (*Run, error) {
	w.flush()
	run := w.run
	return &run, w.err
}

// A Cursor reads a run's records in order.
type Cursor struct {
	// Key and Value are of the current record, until the next.
	Key, Value []byte
	Err        error

	pages        []page // after the current one
	rest, buffer []byte

	// If the run will not be read again, each page that the cursor leaves goes back to
	// buffers. The one that it started in does not, as another cursor may end there.
	buffers *buffers
	entered []byte
}

// From returns a cursor whose first record is the one with this number, from 0.
func (r *Run) From(record int) *Cursor {
	first := sort.Search(len(r.pages), func(i int) bool { return r.pages[i].before > record }) - 1
	if first < 0 {
		return new(Cursor)
	}
	c := &Cursor{pages: r.pages[first:]}
	for range record - r.pages[first].before {
		c.Next()
	}
	return c
}

// seek returns a cursor that is on the first record whose key is at least this one,
// and whether there is such a record. The key has at most firstKeySize bytes.
func (r *Run) seek(key []byte) (c *Cursor, found bool) {
	first := sort.Search(len(r.pages), func(i int) bool { return bytes.Compare(r.pages[i].first, key) >= 0 }) - 1
	c = &Cursor{pages: r.pages[max(first, 0):]}
	for c.Next() {
		if bytes.Compare(c.Key, key) >= 0 {
			return c, true
		}
	}
	return c, false
}

// Next moves to the next record, and says whether there is one. If not, see Err.
func (c *Cursor) Next() bool {
	if len(c.rest) == 0 && !c.nextPage() {
		return false
	}
	keyStart, keyEnd, end := frame(c.rest)
	c.Key, c.Value, c.rest = c.rest[keyStart:keyEnd], c.rest[keyEnd:end], c.rest[end:]
	return true
}

func (c *Cursor) nextPage() bool {
	if len(c.pages) == 0 || c.Err != nil {
		return false
	}
	p := &c.pages[0]
	c.pages, c.rest = c.pages[1:], p.data
	if c.buffers != nil {
		c.buffers.release(c.entered)
		c.entered = p.data
	}
	if p.data == nil {
		c.buffer, c.Err = p.extent.Read(c.buffer)
		c.rest = c.buffer
	}
	return c.Err == nil
}
