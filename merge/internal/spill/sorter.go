package spill

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/radix"
	"github.com/rowfold/rowfold/internal/scan"
)

// A Sorter orders records by the bytes of their keys. Each of its writers sorts
// what it is given in pieces that suit the cache, and the pieces are merged at the end.
type Sorter struct {
	space   *Space
	file    *File
	top     int
	writers []*Writer

	// Half of the memory is for the writers, and later for merging. Half is for pages.
	buffers     buffers
	pageSize    int
	largestPage atomic.Int64

	mutex  sync.Mutex
	runs   []*Run
	shared []byte // what the keys of all the runs start with
}

// NewSorter returns a Sorter with so many writers, that takes about so much memory.
// If top is above zero, it keeps only that many of the least records.
func (s *Space) NewSorter(memory int64, writers, top int) *Sorter {
	sorter := &Sorter{space: s, file: s.NewFile(), top: cmp.Or(top, math.MaxInt)}
	sorter.pageSize = int(min(max(memory/2048, 2<<10), 32<<10))
	sorter.buffers.size, sorter.buffers.most = sorter.pageSize+sorter.pageSize/64, memory/2
	for range writers {
		sorter.writers = append(sorter.writers, &Writer{sorter: sorter, room: int(min(memory/2/int64(writers), cachedSize))})
	}
	return sorter
}

// cachedSize is the memory that a writer starts with.
const cachedSize = 4 << 20

// Writer returns one of the writers. Each is for one goroutine.
func (s *Sorter) Writer(i int) *Writer { return s.writers[i] }

// Close gives back the sorter's space on disk. It is for when Sort will not be called.
func (s *Sorter) Close() { s.file.Close() }

// A Writer takes records for a Sorter.
type Writer struct {
	// Bound, once it is set, is a key that no record among the top is above.
	Bound []byte
	Err   error

	sorter         *Sorter
	room           int
	records, spare []byte
	pairs, scratch []radix.Pair // Value is a place in records
	page           []byte
	runs           int
}

// Wants says whether a record with this key may be among the top.
func (w *Writer) Wants(key []byte) bool { return w.Bound == nil || bytes.Compare(key, w.Bound) <= 0 }

// Add takes a copy of a record.
func (w *Writer) Add(key, value []byte) {
	w.End(append(append(w.Start(), key...), value...), len(key))
}

// Start returns an empty buffer, to which the caller appends a key and then a value, for End.
// It is most likely where the record will stay, which saves copying it.
func (w *Writer) Start() []byte {
	const usualSize = 256
	w.records = grow.Room(w.records, usualSize)
	return w.records[len(w.records)+shortFrame : len(w.records)+shortFrame]
}

// End takes a record that was appended to what Start returned.
func (w *Writer) End(record []byte, keySize int) {
	const pairsSize = 32
	at, valueSize := len(w.records), len(record)-keySize
	w.pairs = append(grow.Room(w.pairs, 1), radix.Pair{Value: uint64(at)})
	if inPlace := w.records[at:cap(w.records)]; keySize|valueSize < 0x80 && unsafe.SliceData(record) == &inPlace[shortFrame] {
		inPlace[0], inPlace[1] = byte(keySize), byte(valueSize)
		w.records = w.records[:at+shortFrame+len(record)]
	} else {
		w.spare = append(w.spare[:0], record...) // a longer frame would overwrite it
		w.records = appendRecord(grow.Room(w.records, len(record)+2*binary.MaxVarintLen64), w.spare[:keySize], w.spare[keySize:])
	}
	if len(w.records)+pairsSize*len(w.pairs) >= w.room {
		w.flush()
	} else if len(w.pairs)/2-256 >= w.sorter.top {
		w.keepTop()
	}
}

func (w *Writer) key(p radix.Pair) []byte {
	record := w.records[p.Value:]
	start, end, _ := frame(record)
	return record[start:end]
}

func (w *Writer) record(p radix.Pair) []byte {
	_, _, end := frame(w.records[p.Value:])
	return w.records[p.Value:][:end]
}

// sortAndCut sorts the records, and drops those that are not among the top.
func (w *Writer) sortAndCut() {
	w.scratch = grow.Room(w.scratch[:0], len(w.pairs))[:len(w.pairs)]
	w.sort(w.pairs, w.scratch, 0)
	if top := w.sorter.top; len(w.pairs) >= top {
		w.pairs = w.pairs[:top]
		w.Bound = append(w.Bound[:0], w.key(w.pairs[top-1])...)
	}
}

func (w *Writer) keepTop() {
	w.sortAndCut()
	kept := w.spare[:0]
	for i, p := range w.pairs {
		w.pairs[i].Value = uint64(len(kept))
		kept = append(kept, w.record(p)...)
	}
	w.records, w.spare = kept, w.records
}

// flush turns the records into a run.
func (w *Writer) flush() {
	if len(w.pairs) == 0 {
		return
	}
	s := w.sorter
	w.sortAndCut()
	out := runWriter{sorter: s, run: Run{file: s.file}, page: w.page, err: w.Err}
	for i, p := range w.pairs {
		const ahead = 12
		scan.Prefetch(w.records, int(w.pairs[min(i+ahead, len(w.pairs)-1)].Value))
		out.page = append(out.page, w.record(p)...)
		out.added()
	}
	run, err := out.finish()
	shared := commonStart(w.key(w.pairs[0]), w.key(w.pairs[len(w.pairs)-1]))
	w.records, w.pairs, w.page, w.Err = w.records[:0], w.pairs[:0], out.page, err

	// Where runs are many, having fewer to merge is worth more than the cache.
	if w.runs++; w.runs%32 == 0 {
		w.room = min(2*w.room, int(s.buffers.most)/len(s.writers))
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.runs) == 0 {
		s.shared = bytes.Clone(shared)
	}
	s.runs, s.shared = append(s.runs, run), commonStart(s.shared, shared)
}

// sort orders pairs whose keys agree in so many bytes, by eight more at a time.
func (w *Writer) sort(pairs, scratch []radix.Pair, depth int) {
	const few, deepest = 4, 512
	if len(pairs) <= few || depth > deepest {
		w.sortByComparing(pairs)
		return
	}
	shared := w.key(pairs[0])
	shared = shared[min(depth, len(shared)):]
	for i := 1; i < len(pairs) && len(shared) > 0; i++ {
		key := w.key(pairs[i])
		shared = commonStart(shared, key[min(depth, len(key)):])
	}
	depth += len(shared)
	for i, p := range pairs {
		pairs[i].Key = word(w.key(p), depth)
	}
	radix.Sort(pairs, scratch)
	for start, end := 0, 0; start < len(pairs); start = end {
		for end < len(pairs) && pairs[end].Key == pairs[start].Key {
			end++
		}
		if end-start == len(pairs) { // they differ at most in their lengths, or after zeros
			w.sortByComparing(pairs)
		} else if end-start > 1 {
			w.sort(pairs[start:end], scratch[start:end], depth+8)
		}
	}
}

func (w *Writer) sortByComparing(pairs []radix.Pair) {
	slices.SortFunc(pairs, func(a, b radix.Pair) int { return bytes.Compare(w.key(a), w.key(b)) })
}

func commonStart(a, b []byte) []byte {
	if bytes.HasPrefix(b, a) {
		return a
	}
	n := 0
	for n < len(b) && a[n] == b[n] {
		n++
	}
	return a[:n]
}

// word returns eight bytes of a key as a number that sorts as they do, with zeros past its end.
func word(key []byte, at int) uint64 {
	if at+8 <= cap(key) && at <= len(key) {
		return binary.BigEndian.Uint64(key[at:at+8]) &^ (math.MaxUint64 >> (8 * uint(len(key)-at)))
	}
	var padded [8]byte
	copy(padded[:], key[min(at, len(key)):])
	return binary.BigEndian.Uint64(padded[:])
}
