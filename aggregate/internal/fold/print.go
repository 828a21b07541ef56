package fold

import (
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/partial"
)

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
