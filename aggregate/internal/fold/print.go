package fold

import (
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/partial"
)

// Kept gives t.Print each record that some query's filter keeps, and folds none. Every query must have a filter.
func (f *Folder) Kept(t partial.Text) error {
	if err := f.prepare(t); err != nil {
		return err
	}
	_, err := f.scanner.ScanFrom(t.From.Context, t.Bytes, t.Stop, func(b *batch.Batch) error {
		for _, p := range f.pipelines {
			if view := p.pickColumns(b); view.Rows() > 0 {
				p.bad = p.bad[:0]
				p.Load(view)
				p.Survey(view, true)
				if p.unmatched != nil {
					p.unmatched()
				}
				p.filter(view)
				p.EndSurvey(func(uint32) bool { return false })
				p.print(b, &t)
			}
		}
		return nil
	})
	return err
}

// print passes on the records of a batch that has been folded. They are cut from the
// input, since the batch's text may be a copy in which some bytes were blanked.
func (p *pipeline) print(b *batch.Batch, t *partial.Text) {
	text, rows := t.Bytes[b.Offset:], b.Rows()
	if p.where != nil && rows > 0 {
		rows = len(p.kept)
	}
	for i, printed := 0, -1; i < rows; i++ {
		row := i
		if p.where != nil {
			row = int(p.kept[i])
		}
		if start := int(b.Starts[row]); start != printed { // one record may stand for several rows
			t.Print(text[start:min(int(b.Ends[row]), len(text))])
			printed = start
		}
	}
}
