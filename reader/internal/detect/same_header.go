package detect

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// A Precedent is an earlier table of the same run, with a header. A later one that
// starts with the same bytes is laid out alike, which spares most of the work on
// each of thousands of small files. It is safe for concurrent use.
type Precedent struct {
	layout   format.Layout
	keyValue bool
	top      []byte    // all before the first row; nil unless that is just the header
	scanners sync.Pool // for the columns that the query asks about
}

// NewPrecedent returns nil unless an input was read with a header.
func NewPrecedent(in Preview, r Reading) *Precedent {
	if !r.Layout.Header {
		return nil
	}
	p := &Precedent{layout: r.Layout, keyValue: r.KeyValue}
	if top := in.Head[:r.Layout.Start]; r.Layout.Format != format.Pairs && r.Layout.Units == nil && bytes.Count(top, []byte("\n")) == 1 && len(r.Layout.Names) > 1 {
		p.top = bytes.Clone(top)
	}
	return p
}

func (d *detector) precedent() *Precedent {
	p, _ := d.needs.Precedent.(*Precedent)
	return p
}

// Names are those of its header. A nil Precedent has none.
func (p *Precedent) Names() []string {
	if p == nil {
		return nil
	}
	return p.layout.Names
}

// fits says whether a head has the same header, and a first row of the same kind.
func (p *Precedent) fits(head []byte) bool {
	if p == nil || p.top == nil || !bytes.HasPrefix(head, p.top) {
		return false
	}
	cells, _ := p.layout.Cells(nil, head, len(p.top))
	width := len(p.layout.Names)
	if p.layout.Trailing {
		width++
	}
	if len(cells) != width {
		return false
	}
	for _, column := range slices.Backward(p.layout.Typed) { // times, which take longer to tell, tend to come first
		if column < width && content.Of(cells[column]).Has(content.Numbers|content.Times) {
			return true
		}
	}
	return p.layout.Typed == nil && !row{cells: cells}.isRule()
}

// readBelow reads an input that has no header under an earlier one, if its first line can be a row below that.
func readBelow(in Preview, hints source.Options, needs source.Needs) (Reading, error) {
	header, errUnfit := needs.Header, errors.New("it does not go on below the earlier header")
	if hints.Columns != nil || hints.NoHeader || hints.SkipLines > 0 {
		return Reading{}, errUnfit
	}
	hints.Header, hints.Columns, hints.Delimiter, needs.Header = false, header.Names, header.Delimiter, nil
	r, err := Read(in, hints, needs)
	if err != nil {
		return r, err
	}
	cells, _ := r.Layout.Cells(nil, in.Head, 0)
	isName := func(cell []byte) bool {
		return len(cell) > 0 && slices.ContainsFunc(header.Names, func(name string) bool { return strings.EqualFold(name, string(cell)) })
	}
	if r.Layout.Start > 0 || len(cells) != len(header.Names) || slices.ContainsFunc(cells, isName) {
		return r, errUnfit
	}
	r.Notes = append(r.Notes, fmt.Sprintf("it has no header, so its columns are taken to be %.60q as before", strings.Join(header.Names, ",")))
	return r, nil
}
