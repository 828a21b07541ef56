package template

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/rowfold/rowfold/merge/internal/spill"
)

// mostPlaces is how many words at the start of a message may be folded. Each takes a
// sort, so without a limit the time would grow with the square of a message's length.
const mostPlaces = 64

// A folder turns a list of masked messages into the list of their templates.
//
// Only messages with equally many words are compared: those are a class. For each place
// in turn, a class is sorted by the text round that word, and the rules decide where the
// word is a value. That is repeated until nothing changes. Each message carries its
// numbers in the list, and messages that have become equal travel on as one.
type folder struct {
	space  *spill.Space
	memory int64 // for each sort

	classes *spill.Sorter // by number of words; a value is a number in the list, and the message
	added   uint64

	message, key, record []byte // scratch space
}

// numberSize is the size of a number in the list. It is big-endian, to sort as bytes.
const numberSize = 8

func newFolder(space *spill.Space, memory int64) *folder {
	return &folder{space: space, memory: memory, classes: space.NewSorter(memory, 1, 0)}
}

// close is for when finish will not be called.
func (f *folder) close() { f.classes.Close() }

func (f *folder) add(masked []byte) {
	f.message = normalize(f.message, masked)
	f.key = binary.BigEndian.AppendUint32(f.key[:0], uint32(countWords(f.message)))
	f.record = append(binary.BigEndian.AppendUint64(f.record[:0], f.added), f.message...)
	f.classes.Writer(0).Add(f.key, f.record)
	f.added++
}

// finish returns a run whose values are the templates, one for each call of add.
func (f *folder) finish() (*spill.Run, error) {
	classes, err := f.classes.Sort(true)
	if err != nil {
		return nil, err
	}
	defer classes.Close()
	templates := f.space.NewSorter(f.memory, 1, 0)
	for first := 0; first < classes.Len && err == nil; {
		var c class
		if c, err = readClass(classes, first); err == nil {
			err = f.fold(c, func(template, numbers []byte) {
				f.message = normalize(f.message, template) // new values may be next to others
				for number := range slices.Chunk(numbers, numberSize) {
					templates.Writer(0).Add(number, f.message)
				}
			})
		}
		first += c.size
	}
	if err != nil {
		templates.Close()
		return nil, err
	}
	return templates.Sort(false)
}

// A source shows messages to a visitor, each with its numbers in the list. It is called once.
type (
	source  func(visitor) error
	visitor func(message, numbers []byte)
)

// A class is the messages that have some number of words.
type class struct {
	messages source
	size     int
	places   []int // at which the words vary enough for some rule
}

// readClass surveys the class that starts at a record of the sorted classes.
func readClass(classes *spill.Run, first int) (c class, err error) {
	cursor := classes.From(first)
	if !cursor.Next() {
		return c, cursor.Err
	}
	key := bytes.Clone(cursor.Key)
	places := make([]struct {
		variants
		hasUnit bool
	}, min(binary.BigEndian.Uint32(key), mostPlaces))
	for more := true; more && bytes.Equal(cursor.Key, key); more = cursor.Next() {
		message, start, end := cursor.Value[numberSize:], 0, 0
		for i := range places {
			start, end = nextWord(message, end)
			if p := &places[i]; p.count < fewVariants {
				p.add(message[start:end], fewVariants)
				p.hasUnit = p.hasUnit || isUnit(message[start:end])
			}
		}
		c.size++
	}
	for i, p := range places {
		if p.count >= fewVariants || p.count >= unitVariants && p.hasUnit {
			c.places = append(c.places, i)
		}
	}
	c.messages = func(visit visitor) error {
		cursor := classes.From(first)
		for left := c.size; left > 0 && cursor.Next(); left-- {
			visit(cursor.Value[numberSize:], cursor.Value[:numberSize])
		}
		return cursor.Err
	}
	return c, cursor.Err
}

// fold goes round the places of a class until a whole round changes nothing.
func (f *folder) fold(c class, visit visitor) error {
	messages := c.messages
	for turn, settled := 0, 0; settled < len(c.places); turn++ {
		sorted, err := f.sortByContext(messages, c.places[turn%len(c.places)])
		if err != nil {
			return err
		}
		values, err := findValues(sorted)
		if err != nil {
			sorted.Close()
			return err
		}
		if settled++; values.any() {
			settled = 1
		}
		messages = fillGaps(sorted, values)
	}
	return messages(visit)
}

func (f *folder) sortByContext(messages source, place int) (*spill.Run, error) {
	sorter := f.space.NewSorter(f.memory, 1, 0)
	err := messages(func(message, numbers []byte) {
		f.key = appendGapped(f.key[:0], message, place)
		sorter.Writer(0).Add(f.key, numbers)
	})
	if err != nil {
		sorter.Close()
		return nil, err
	}
	return sorter.Sort(true)
}

// fillGaps returns the messages whole again, with the marked words as values. Equal
// neighbours become one. It closes the run once it has been read.
func fillGaps(sorted *spill.Run, values bitmap) source {
	const mostNumbers = 256 * numberSize // so that a record stays small
	return func(visit visitor) error {
		defer sorted.Close()
		var message, next, numbers []byte
		cursor := sorted.From(0)
		for i := 0; cursor.Next(); i++ {
			g := readGapped(cursor.Key)
			if values.has(i) {
				g.word = []byte{value}
			}
			next = append(append(append(next[:0], g.before...), g.word...), g.after...)
			if i > 0 && (!bytes.Equal(next, message) || len(numbers) >= mostNumbers) {
				visit(message, numbers)
				numbers = numbers[:0]
			}
			message, next, numbers = next, message, append(numbers, cursor.Value...)
		}
		visit(message, numbers)
		return cursor.Err
	}
}
