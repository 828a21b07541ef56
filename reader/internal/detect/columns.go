package detect

import (
	"bytes"
	"errors"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// proposeColumns answers the query's questions from the rows of the head.
func (d *detector) proposeColumns() error {
	columns := make([]content.Column, len(d.needs.Fields))
	var asked []field.Field
	var places []int
	for i, f := range d.needs.Fields {
		columns[i].Name = f.String()
		if question := d.needs.Questions[i]; question != 0 {
			columns[i].SeenAll, columns[i].TextIsBad = d.Whole, question&content.AskNumbers != 0
			asked, places = append(asked, field.Field{Path: f.Path, Position: f.Position}), append(places, i)
		}
	}
	d.reading.Columns = columns
	open := len(asked)
	sample(d.Preview, d.reading.Layout, asked, d.scanners, func(i int, cell []byte) bool {
		c, question := &columns[places[i]], d.needs.Questions[places[i]]
		if !c.Seen.Settles(question) && !d.needs.Nulls.Match(cell, d.hints.Mark) {
			holds := content.Of(cell)
			if holds == content.Text && c.TextIsBad {
				c.SeenAll = false
			} else if c.Seen |= holds; c.Seen.Settles(question) {
				open--
			}
		}
		return open > 0
	})

	for _, i := range places {
		if err := d.propose(i); err != nil {
			return err
		}
	}
	// Nothing asks for the mark of a key, but --sort and --having must not take 1.250 for granted.
	if l := d.reading.Layout; d.hints.Mark == 0 && l.RivalDelimiter() != 0 && content.HasDecimalComma(d.text[l.Start:], l.Delimiter) {
		for i := range columns {
			if d.needs.Questions[i]&content.AskMark == 0 {
				columns[i].Seen |= content.CommaNearby
			}
		}
	}
	if len(columns) > 0 && d.reading.Layout.Format == format.Pairs &&
		(bytes.Contains(d.Head, []byte(batch.ByteOrderMark)) || d.knows(content.ByteOrderMark)) {
		columns[0].Seen |= content.ByteOrderMark
	}
	return nil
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
		inDoubt := c.Seen.Has(content.EitherMark) && !d.needs.OneInput
		if c.Mark == 0 && !inDoubt && (!known.Has(content.Point) || !known.Has(content.Comma)) {
			c.Mark = known.Mark()
		}
		c.Seen, c.SeenAll = c.Seen|known&content.Observed, true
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
	if l := d.reading.Layout; c.Mark == 0 && l.RivalDelimiter() != 0 && content.HasDecimalComma(d.text[l.Start:], l.Delimiter) {
		c.Seen |= content.CommaNearby
	}
	if c.Seen.Has(content.EitherMark) && (c.Mark == 0 && c.Seen.Has(content.CommaNearby) || c.Seen.Has(content.Comma) && c.Mark != ',') {
		return errors.New((c.Seen | content.PointGuessed).Doubt(c.Name))
	}
	return nil
}

var errEnough = errors.New("enough rows")

// Sample calls use with each cell of the head's good rows that is not empty, until
// it returns false. It returns how many rows it has looked at.
func Sample(in Preview, layout format.Layout, fields []field.Field, use func(field int, cell []byte) bool) (rows int) {
	return sample(in, layout, fields, nil, use)
}

// sample takes its scanner from a pool, if there is one, and puts it back.
func sample(in Preview, layout format.Layout, fields []field.Field, scanners *sync.Pool, use func(field int, cell []byte) bool) (rows int) {
	if len(fields) == 0 {
		return 0
	}
	var scanner *format.Scanner
	if scanners != nil {
		scanner, _ = scanners.Get().(*format.Scanner)
		defer func() { scanners.Put(scanner) }()
	}
	if scanner == nil {
		var err error
		if scanner, err = format.New(layout, fields, kernel.Auto); err != nil {
			return 0
		}
	}
	text := in.Head[min(layout.Start, len(in.Head)):]
	if !in.Whole {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	_, _ = scanner.Scan(text, len(text), func(b *batch.Batch) error { // the run itself reports any fault
		for row := range b.Rows() {
			rows++
			for i := range b.Columns {
				if cell := b.Columns[i].Cell(row); len(cell) > 0 && !use(i, cell) {
					return errEnough
				}
			}
		}
		return nil
	})
	return rows
}
