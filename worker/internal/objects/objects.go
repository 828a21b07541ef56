// Package objects keeps account of which objects in a store a result has counted. One is known by
// its key and its version without being fetched, and by its text once it has been moved or compressed.
package objects

import (
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/shard"
)

// A Ledger lists the objects that were counted. One that has since expired stays in it,
// in case it is restored.
type Ledger struct {
	counted []saved.CountedInput
	places  map[string]int  // in counted, by name
	listed  map[string]bool // the names in the last listing

	texts   textIndex // is filled only when it is needed
	indexed int       // how many of counted are in it
}

// Split returns the ledger of the objects among a result's inputs, and the other inputs.
func Split(inputs []saved.CountedInput) (_ *Ledger, others []saved.CountedInput) {
	l := &Ledger{places: map[string]int{}}
	for _, in := range inputs {
		if source.IsObject(in.Name) {
			l.Add(in)
		} else {
			others = append(others, in)
		}
	}
	return l, others
}

// Knows says whether a key, a directory or a pattern stands for some object that was counted.
func (l *Ledger) Knows(name string) bool {
	return slices.ContainsFunc(l.counted, func(in saved.CountedInput) bool {
		_, matches := filelist.Match(name, in.Name)
		return matches || in.Name == name || filelist.Under(name, in.Name)
	})
}

// Uncounted returns those of a listing that are new, each once. It refuses one that has been replaced, unless it had no rows.
func (l *Ledger) Uncounted(listing []source.Pinned) (uncounted []source.Pinned, err error) {
	l.listed = make(map[string]bool, len(listing))
	for _, object := range listing {
		switch place, counted := l.places[object.Name]; {
		case l.listed[object.Name], counted && l.counted[place].ID == shard.InputID(object.Name, object.Size, object.Version):
		case counted && (l.counted[place].Content == nil || l.counted[place].Content.HasRows()):
			return nil, fmt.Errorf("%s has been replaced since it was counted, and its old rows cannot be taken out: %s", object.Name, remedy)
		default:
			uncounted = append(uncounted, object)
		}
		l.listed[object.Name] = true
	}
	return uncounted, nil
}

const remedy = "start a new state, or leave it out of the inputs, as with a pattern"

// Add notes that some objects have been counted.
func (l *Ledger) Add(objects ...saved.CountedInput) {
	for _, in := range objects {
		if place, wasEmpty := l.places[in.Name]; wasEmpty && l.counted[place].Content != nil && !l.counted[place].Content.HasRows() {
			l.counted[place], l.texts, l.indexed = in, textIndex{}, 0
			continue
		}
		l.places[in.Name], l.counted = len(l.counted), append(l.counted, in)
	}
}

// Inputs returns the ledger as a saved result records it.
func (l *Ledger) Inputs() []saved.CountedInput { return slices.Clip(l.counted) }
