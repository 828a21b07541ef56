package detect

import (
	"bytes"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// countUnread counts the records of the head that are bad rows, and adds to the notes
// the first of those, and how many lines the format passes over.
func countUnread(in Preview, r Reading, notes []string) (bad int, _ []string) {
	scanner, err := format.New(r.Layout, nil, kernel.Auto)
	if err != nil {
		return 0, notes
	}
	text, passed := in.rows(r.Layout), 0
	if !in.Whole { // the last record may be cut short
		text = text[:scanner.Whole(text)]
		scanner.Context = ""
	}
	_, _ = scanner.Scan(text, len(text), func(b *batch.Batch) error { // a head has no record over the limit
		if bad == 0 && len(b.Bad) > 0 {
			above := in.Head[:r.Layout.Start+b.Offset+int(b.Bad[0].Start)]
			notes = append(notes, fmt.Sprintf("line %d cannot be read: %s", 1+bytes.Count(above, []byte("\n")), b.Bad[0].Cause))
		}
		bad, passed = bad+len(b.Bad), passed+b.Passed
		return nil
	})
	if passed += r.Layout.Banner; passed > 0 {
		notes = append(notes, fmt.Sprintf("passed over %s of %s", english.Plural(passed, "line", ""), r.Facts().OtherLines))
	}
	return bad, notes
}

// rows returns the whole lines of the head, from its first record on.
func (in Preview) rows(layout format.Layout) []byte {
	text := in.Head[min(layout.Start, len(in.Head)):]
	if !in.Whole {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	return text
}
