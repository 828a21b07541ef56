package format

import "github.com/rowfold/rowfold/internal/batch"

// A repeater hands on a batch with each of its Repeats as so many rows.
type repeater struct {
	piece batch.Batch
	rows  []uint32 // the row of the batch that each row of the piece copies
}

// pieceRows is where a piece ends, as soon as a record does. It bounds the memory that many large repeats take.
const pieceRows = 8 << 10

func (r *repeater) each(b *batch.Batch, use func(*batch.Batch) error) error {
	rest := *b // what no piece has had yet
	r.rows = r.rows[:0]
	for row, start := range b.Starts {
		if len(r.rows) >= pieceRows {
			if err := use(r.cut(&rest, start)); err != nil {
				return err
			}
		}
		times := 1
		for ; len(rest.Repeats) > 0 && rest.Repeats[0].Start <= start; rest.Repeats = rest.Repeats[1:] {
			if rest.Repeats[0].Start == start {
				times += rest.Repeats[0].More
			}
		}
		for range times {
			r.rows = append(r.rows, uint32(row))
		}
	}
	return use(r.cut(&rest, uint32(len(b.Text))))
}

// cut makes a piece of the rows that are listed, and of the bad rows before an offset.
func (r *repeater) cut(rest *batch.Batch, end uint32) *batch.Batch {
	p := &r.piece
	starts, ends, columns := p.Starts, p.Ends, p.Columns
	*p = *rest
	p.Starts, p.Ends, p.Repeats = r.gather(starts, rest.Starts), r.gather(ends, rest.Ends), nil
	p.Columns = batch.Sized(columns, len(rest.Columns))
	for i := range p.Columns {
		to, from := &p.Columns[i], &rest.Columns[i]
		to.Text, to.Found = from.Text, from.Found
		to.Starts, to.Lens = r.gather(to.Starts, from.Starts), r.gather(to.Lens, from.Lens)
	}
	bad := 0
	for bad < len(rest.Bad) && rest.Bad[bad].Start < end {
		bad++
	}
	p.Bad, rest.Bad = rest.Bad[:bad:bad], rest.Bad[bad:]
	rest.Prose, rest.Passed, rest.Filtered, r.rows = 0, 0, 0, r.rows[:0]
	return p
}

func (r *repeater) gather(dst, values []uint32) []uint32 {
	dst = batch.Sized(dst, len(r.rows))
	for i, row := range r.rows {
		dst[i] = values[row]
	}
	return dst
}
