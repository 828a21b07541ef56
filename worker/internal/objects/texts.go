package objects

import (
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
)

// A textIndex finds the counted inputs that have some of the rows of another.
type textIndex struct {
	identity.Index[*saved.CountedInput]
}

func (x *textIndex) add(inputs []saved.CountedInput) {
	var texts []*saved.CountedInput
	for i, in := range inputs {
		if in.Content != nil && in.Content.HasRows() {
			texts = append(texts, &inputs[i])
		}
	}
	x.AddAll(texts, func(in *saved.CountedInput) identity.Fingerprint { return in.Content.Fingerprint })
}

func (x *textIndex) overlapping(in saved.CountedInput) (found []*saved.CountedInput) {
	if in.Content == nil || !in.Content.HasRows() {
		return nil
	}
	for earlier := range x.StartingAlike(in.Content.Fingerprint) {
		if in.Content.Overlaps(earlier.Content) {
			found = append(found, earlier)
		}
	}
	return found
}

func (l *Ledger) overlapping(in saved.CountedInput) []*saved.CountedInput {
	l.texts.add(l.counted[l.indexed:])
	l.indexed = len(l.counted)
	return l.texts.overlapping(in)
}

// A Move is an object whose text was counted under another name.
type Move struct {
	To   saved.CountedInput // for [Ledger.Add]
	From string
}

// Moves picks, from the objects that a pass has read, those that are a counted object or file under a new name.
// It refuses any other that has rows of one. Exists looks up an object that is not among the inputs.
func (l *Ledger) Moves(read, files []saved.CountedInput, exists func(name string) (bool, error)) (moves []Move, err error) {
	var fileTexts textIndex
	fileTexts.add(files)
	for _, in := range read {
		from, err := l.original(in, append(l.overlapping(in), fileTexts.overlapping(in)...), exists)
		if err != nil {
			return nil, err
		} else if from != nil {
			in.Tracking = &saved.Tracking{Role: saved.Copy}
			moves = append(moves, Move{in, from.Name})
		}
	}
	return moves, nil
}

// original returns which of the inputs that overlap an object it was made from, or nil if they are alike by chance.
func (l *Ledger) original(in saved.CountedInput, alike []*saved.CountedInput, exists func(string) (bool, error)) (from *saved.CountedInput, err error) {
	// Too little text to go by is in doubt, unless the key only gained or lost a suffix such as .gz.
	inDoubt := func(earlier *saved.CountedInput) bool {
		return (!in.Content.Distinctive() || !earlier.Content.Distinctive()) && identity.UnpackedName(in.Name) != identity.UnpackedName(earlier.Name)
	}
	isListed := func(earlier *saved.CountedInput) bool { return l.listed[earlier.Name] }
	if i := slices.IndexFunc(alike, func(e *saved.CountedInput) bool { return isListed(e) && !inDoubt(e) }); i >= 0 {
		return nil, twice(in, alike[i])
	}
	if len(alike) == 0 || slices.ContainsFunc(alike, isListed) { // two small objects that are there together are two
		return nil, nil
	}
	for _, earlier := range alike {
		if inDoubt(earlier) && source.IsObject(earlier.Name) {
			if stays, err := exists(earlier.Name); stays || err != nil {
				return nil, err
			}
		}
		if in.Content.Equal(earlier.Content.Fingerprint) && (!inDoubt(earlier) || in.Content.NamedLike(earlier.Content.File)) {
			from = earlier
		}
	}
	if from == nil {
		return nil, twice(in, alike[0])
	}
	return from, nil
}

// CheckFiles refuses a file or a pipe that has rows of a counted object.
func (l *Ledger) CheckFiles(read []saved.CountedInput) error {
	for _, in := range read {
		for _, object := range l.overlapping(in) {
			if object.Tracking == nil { // the rows of a moved one were counted elsewhere, perhaps from this file
				return twice(in, object)
			}
		}
	}
	return nil
}

func twice(in saved.CountedInput, earlier *saved.CountedInput) error {
	return fmt.Errorf("%s has rows that were counted from %s, and %w: %s", in.Name, earlier.Name, saved.ErrTwice, remedy)
}
