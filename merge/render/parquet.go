package render

import (
	"errors"
	"io"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/merge/internal/pages"
	"github.com/rowfold/rowfold/merge/internal/places"
)

// A row group is held in memory until it has this many rows or bytes.
const (
	rowGroupRows  = 120 << 10
	rowGroupBytes = 4 << 20
)

// writeParquet reads the table twice: to choose a type that holds each column
// exactly, and to write it.
func writeParquet(w io.Writer, t Table, o Options) (Notes, error) {
	if o.Terminal {
		return Notes{}, errors.New("a terminal cannot show Parquet: redirect the output to a file")
	}
	surveys := make([]columnSurvey, len(t.Columns()))
	err := eachPage(t, o, surveys, func(page *typed.Page) error {
		for i := range surveys {
			surveys[i].add(&page.Columns[i], o.Raw)
		}
		return nil
	})
	if err != nil {
		return Notes{}, err
	}

	names, notUTF8 := uniqueNames(t, (*buffer).addUTF8)
	columns := make([]parquetColumn, len(surveys))
	for i, column := range t.Columns() {
		columns[i] = parquetColumn{name: names[i], parquetType: surveys[i].choose(column, o)}
	}
	file := newParquetFile(w, columns)
	if err := eachPage(t, o, surveys, file.addPage); err != nil {
		return Notes{}, err
	}
	notes := Notes{NotUTF8: notUTF8}
	for i := range columns {
		notes.NotUTF8 = notes.NotUTF8 || columns[i].values.notUTF8
	}
	return notes, file.close()
}

// eachPage visits all the rows in order, with statistics rounded as the options ask.
// Text that stands for numbers becomes them, unless the survey has met other text in its column.
func eachPage(t Table, o Options, surveys []columnSurvey, visit func(*typed.Page) error) error {
	var page typed.Page
	var spare typed.Column
	rules := machineRules(t, o)
	for from := 0; from < t.Len(); from += page.Rows {
		if err := pages.Read(&page, t, from, min(from+rowsPerChunk(t), t.Len())); err != nil {
			return err
		}
		for i, rule := range rules {
			if kind := page.Columns[i].Kind; rule != (places.Rule{}) && kind != typed.Text && kind != typed.Time {
				if err := roundColumn(&spare, &page, i, rule); err != nil {
					return err
				}
				page.Columns[i], spare = spare, page.Columns[i]
			}
			if c := &page.Columns[i]; c.Kind == typed.Text && !surveys[i].text && asNumbers(&spare, c) {
				*c, spare = spare, *c
			}
		}
		if err := visit(&page); err != nil {
			return err
		}
	}
	return nil
}

// roundColumn fills rounded with the very numbers that the other formats print.
func roundColumn(rounded *typed.Column, page *typed.Page, column int, rule places.Rule) error {
	rounded.Reset(typed.Number)
	var text []byte
	for row := range page.Rows {
		value := pages.Value(page, row, column)
		if !places.IsNumeric(value) {
			rounded.AppendMissing()
			continue
		}
		text = rule.Append(text[:0], value)
		number, err := decimal.Parse(text, '.')
		if err != nil {
			return err
		}
		rounded.AppendNumber(number)
	}
	return nil
}
