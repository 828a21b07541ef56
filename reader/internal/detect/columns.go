package detect

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// proposeColumns answers the query's questions from the rows of the head, once it is sure that they are rows.
func (d *detector) proposeColumns() error {
	d.reading.Layout.AllRows = d.needs.Explore || d.hints.SkipLast != nil && *d.hints.SkipLast == 0
	d.reading.Layout.FilteredTotals = d.filteredTotals()
	if err := cmp.Or(d.refuseRowAsNames(), d.refuseSecondTable()); err != nil {
		return err
	}
	if l := &d.reading.Layout; l.IsTable() && l.Delimiter == ',' && d.hints.Mark == 0 {
		l.QuotedCommas = content.HasQuotedDecimalComma(d.text[min(l.Start, len(d.text)):])
	}
	columns := make([]content.Column, len(d.needs.Fields))
	marks := make([]content.Set, len(columns)) // what the cells show where nothing asks for the mark
	weighsMarks := d.hints.Mark == 0 && d.reading.rivalDelimiter() != 0
	var asked []field.Field
	var places []int
	for i, f := range d.needs.Fields {
		columns[i].Name = f.String()
		if question := d.needs.Questions[i]; question != 0 {
			columns[i].SeenAll, columns[i].TextIsBad = d.Whole, question&content.AskNumbers != 0
		} else if !weighsMarks {
			continue
		}
		asked, places = append(asked, field.Field{Path: f.Path, Position: f.Position}), append(places, i)
	}
	d.reading.Columns = columns
	isSettled := func(i int) bool {
		return columns[i].Seen.Settles(d.needs.Questions[i]) && (!weighsMarks || marks[i].Has(content.Point|content.Text|content.Times|content.Measures))
	}
	see := func(i int, cell []byte) {
		c, holds := &columns[i], content.OfValue(cell)
		if marks[i] |= holds; holds == content.Numbers && weighsMarks {
			marks[i] |= content.CommaNearby // 900 makes 1.250 likelier a thousand than one
		}
		if holds == content.Text && c.TextIsBad {
			c.SeenAll = false
		} else if d.needs.Questions[i] != 0 {
			c.Seen |= holds
		}
	}
	eachBatch(d.Preview, d.reading.Layout, asked, d.scanners, func(b *batch.Batch) (more bool) {
		for n, i := range places {
			sawWhole, settled := false, isSettled(i)
			for row := 0; row < b.Rows() && !settled; row++ {
				cell := b.Columns[n].Cell(row)
				isWhole := token.LeadingDigits(cell) == len(cell)
				if len(cell) == 0 || isWhole && sawWhole || d.needs.Nulls.Match(cell, d.hints.Mark) { // one whole number shows all that any does
					continue
				}
				see(i, cell)
				sawWhole, settled = sawWhole || isWhole, isSettled(i)
			}
			more = more || !settled
		}
		return more
	})

	suggestsCommas := sync.OnceValue(d.suggestsCommas)
	for _, i := range places {
		// No later row is checked for the mark of a key, so --sort and --having may take 1.250
		// for granted only if the head is all that there is.
		isUnchecked := d.needs.Questions[i]&content.AskMark == 0 && !d.Whole && d.reading.Layout.Delimiter != ','
		if weighsMarks && !marks[i].Has(content.Point) && (isUnchecked || marks[i].Has(content.CommaNearby) || suggestsCommas()) {
			columns[i].Seen |= content.CommaNearby
		}
		if err := d.propose(i); err != nil {
			return err
		}
	}
	if len(columns) > 0 && d.reading.Layout.Format == format.Pairs &&
		(bytes.Contains(d.Head, []byte(batch.ByteOrderMark)) || d.knows(content.ByteOrderMark)) {
		columns[0].Seen |= content.ByteOrderMark
	}
	return nil
}

// suggestsCommas says whether a table is likely to have commas as decimal
// marks: it has some, or it has a header and semicolons, as spreadsheets then write.
func (d *detector) suggestsCommas() bool {
	l, delimiter := &d.reading.Layout, d.reading.rivalDelimiter()
	return delimiter == ';' && l.Header || l.QuotedCommas && d.hasCommaColumn() || content.HasDecimalComma(d.text[min(l.Start, len(d.text)):], delimiter)
}

// hasCommaColumn says whether most values of some column have decimal commas, in the first rows.
// A few such cells may be lists, as "12,15" is beside 7.
func (d *detector) hasCommaColumn() bool {
	l := &d.reading.Layout
	lead := make([]int, len(l.Names)) // of such values over the others
	for _, r := range d.sample(l.Format, l.Delimiter, l.Start).rows {
		for i, cell := range r.cells[:min(len(r.cells), len(lead))] {
			if content.HasDecimalComma(cell, '"') {
				lead[i]++
			} else if holds := content.Of(cell); holds == content.Numbers || holds.Has(content.Text|content.Point) {
				lead[i]--
			}
		}
	}
	return slices.ContainsFunc(lead, func(n int) bool { return n > 0 })
}

// isSecondAttempt says whether what is known comes from these very rows, which refuted how they were
// read. Otherwise it comes from earlier rows of a growing input, and the new ones may yet do so.
func (d *detector) isSecondAttempt() bool {
	return slices.ContainsFunc(d.needs.Known, func(s content.Set) bool { return s.Doubt("") != "" })
}

// knows says whether an earlier attempt saw something in any field.
func (d *detector) knows(seen content.Set) bool {
	return slices.ContainsFunc(d.needs.Known, func(s content.Set) bool { return s.Has(seen) })
}

func (d *detector) propose(i int) error {
	c := &d.reading.Columns[i]
	c.Mark = c.Seen.Mark()
	if d.needs.Known != nil {
		// An input that proves its own mark keeps it, and one in doubt stays so if the
		// proof may be another's. The others take the mark that all the rows agree on.
		known := d.needs.Known[i]
		const marks = content.Point | content.Comma
		if d.needs.Continues && known&marks != marks {
			c.Seen |= known & marks
			c.Mark = c.Seen.Mark()
		}
		if known&marks == content.Comma && c.Seen&marks == marks && !d.isSecondAttempt() {
			c.Seen |= content.Misread // the rows with commas that were counted before would now be bad
		}
		inDoubt := c.Seen.Has(content.EitherMark) && !d.needs.OneInput
		if c.Mark == 0 && !inDoubt && (!known.Has(content.Point) || !known.Has(content.Comma)) {
			c.Mark = known.Mark()
		}
		if c.Seen |= known & content.Observed; d.isSecondAttempt() {
			c.SeenAll = true
		} else if c.Seen |= known & content.WordsAsText; c.Mark == ',' && known.Has(content.EitherMark) && known.Mark() == 0 {
			c.Seen |= content.PointGuessed // by the rows that were counted before
		}
	}
	question := d.needs.Questions[i]
	if question&content.AskTimes != 0 && c.Seen.OnlyTimes() {
		c.Seen |= content.AsTimes
	}
	if question&content.AskMissing != 0 && !c.WordsMissing() && c.Seen.Has(content.MissingWords) {
		c.Seen |= content.WordsAsText
	}
	if d.hints.Mark != 0 {
		c.Mark, c.MarkGiven = d.hints.Mark, true
	}
	if c.MarkGiven || question&content.AskMark == 0 {
		c.Seen &^= content.Point | content.Comma | content.EitherMark
		return nil
	}
	if !c.Seen.Has(content.EitherMark) || c.Mark == ',' {
		return nil
	}
	if c.Seen.Has(content.Comma) {
		return errors.New((c.Seen | content.PointGuessed).Doubt(c.Name))
	}
	if c.Mark == 0 && (c.TextIsBad || !c.Seen.Has(content.Text)) {
		if !c.SeenAll {
			c.Seen |= content.PointGuessed // a later row may prove a mark, so the end of the run judges this guess
		} else if doubt := (c.Seen&content.Observed | content.PointGuessed).Doubt(c.Name); doubt != "" {
			return errors.New(doubt)
		}
	}
	return nil
}

var errEnough = errors.New("enough rows")

// Sample calls use with each cell of the head's good rows that is not empty, until
// it returns false. It returns how many rows it has looked at.
func Sample(in Preview, layout format.Layout, fields []field.Field, use func(field int, cell []byte) bool) (rows int) {
	eachBatch(in, layout, fields, nil, func(b *batch.Batch) bool {
		for row := range b.Rows() {
			rows++
			for i := range b.Columns {
				if cell := b.Columns[i].Cell(row); len(cell) > 0 && !use(i, cell) {
					return false
				}
			}
		}
		return true
	})
	return rows
}

// eachBatch calls use with the batches of the head, until it returns false. It takes its scanner
// from a pool, if there is one, and puts it back.
func eachBatch(in Preview, layout format.Layout, fields []field.Field, scanners *sync.Pool, use func(*batch.Batch) bool) {
	if len(fields) == 0 {
		return
	}
	var scanner *format.Scanner
	if scanners != nil {
		scanner, _ = scanners.Get().(*format.Scanner)
		defer func() { scanners.Put(scanner) }()
	}
	if scanner == nil {
		var err error
		if scanner, err = format.New(layout, fields, kernel.Auto); err != nil {
			return
		}
	}
	text := in.rows(layout)
	_, _ = scanner.Scan(text, len(text), func(b *batch.Batch) error { // the run itself reports any fault
		if !use(b) {
			return errEnough
		}
		return nil
	})
}
