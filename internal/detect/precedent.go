package detect

import (
	"bytes"
	"sync"

	"github.com/rowfold/rowfold/internal/format"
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
	if top := in.Head[:r.Layout.Start]; r.Layout.Format != format.Pairs && bytes.Count(top, []byte("\n")) == 1 && len(r.Layout.Names) > 1 {
		p.top = bytes.Clone(top)
	}
	return p
}

func (p *Precedent) names() []string {
	if p == nil {
		return nil
	}
	return p.layout.Names
}

func (p *Precedent) fits(head []byte) bool {
	return p != nil && p.top != nil && bytes.HasPrefix(head, p.top)
}
