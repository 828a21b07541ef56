// Package objects keeps account of which objects in a store a result has counted. An object
// never grows and is never renamed, so its key and its version are all that need be known.
package objects

import (
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/shard"
)

// A Ledger lists the objects that were counted. One that has since expired stays in it,
// in case it is restored.
type Ledger struct {
	counted []saved.CountedInput
	ids     map[string]string // by name
	texts   map[string]string // the names, by what they would be once unpacked
}

// Split returns the ledger of the objects among a result's inputs, and the other inputs.
func Split(inputs []saved.CountedInput) (_ *Ledger, others []saved.CountedInput) {
	l := &Ledger{ids: map[string]string{}, texts: map[string]string{}}
	for _, in := range inputs {
		if source.IsObject(in.Name) {
			l.add(in)
		} else {
			others = append(others, in)
		}
	}
	return l, others
}

// Uncounted returns those of a listing that are new, each once. It refuses one that has been replaced,
// or that is a counted one under a suffix of compression.
func (l *Ledger) Uncounted(listed []source.Pinned) (uncounted []source.Pinned, err error) {
	seen := map[string]bool{}
	for _, object := range listed {
		switch id, counted := l.ids[object.Name]; {
		case counted && id != idOf(object):
			return nil, fmt.Errorf("%s has been replaced since it was counted, and its old rows cannot be taken out: "+
				"start a new state, or leave that object out of the inputs", object.Name)
		case !counted && l.texts[identity.UnpackedName(object.Name)] != "":
			return nil, fmt.Errorf("%s is named as a copy of %s, whose rows %w: leave it out of the inputs, as with a pattern",
				object.Name, l.texts[identity.UnpackedName(object.Name)], saved.ErrTwice)
		case !counted && !seen[object.Name]:
			uncounted, seen[object.Name] = append(uncounted, object), true
		}
	}
	return uncounted, nil
}

// Add notes that some objects have been counted.
func (l *Ledger) Add(objects []source.Pinned) {
	for _, object := range objects {
		l.add(saved.CountedInput{Name: object.Name, ID: idOf(object)})
	}
}

func (l *Ledger) add(in saved.CountedInput) {
	l.counted, l.ids[in.Name], l.texts[identity.UnpackedName(in.Name)] = append(l.counted, in), in.ID, in.Name
}

// Inputs returns the ledger as a saved result records it.
func (l *Ledger) Inputs() []saved.CountedInput { return slices.Clip(l.counted) }

func idOf(object source.Pinned) string {
	return shard.InputID(object.Name, object.Size, object.Version)
}
