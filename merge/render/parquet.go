package render

import (
	"errors"
	"fmt"
	"io"

	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/merge/internal/chart"
	"github.com/rowfold/rowfold/merge/internal/pages"
)

// A row group is held in memory until it has this many rows or bytes.
const (
	rowGroupRows  = 120 << 10
	rowGroupBytes = 4 << 20
)

func writeParquet(w io.Writer, t Table, o Options) (Notes, error) {
	switch {
	case o.Terminal:
		return Notes{}, errors.New("a terminal cannot show Parquet: redirect the output to a file")
	case o.Precision != nil && *o.Precision > decimalDigits:
		return Notes{}, errTooPrecise
	}
	names, notUTF8 := uniqueNames(t, (*buffer).addUTF8)
	columns := make([]parquetColumn, len(names))
	for i, column := range t.Columns() {
		if column.KindFromRows {
			return Notes{}, fmt.Errorf("%q holds times, but would be a Parquet double in a run with no rows: say that it is a time, as in max(time(x))", column.Name)
		}
		columns[i] = parquetColumn{name: names[i], parquetType: parquetTypeOf(column, o)}
	}
	if chart.Groups(t) < t.Len() {
		columns[0].parquetType = textType(o.Raw) // it holds the word Total
	}

	file := newParquetFile(w, columns)
	var page typed.Page
	for from := 0; from < t.Len(); from += page.Rows {
		if err := pages.Read(&page, t, from, min(from+rowsPerChunk(t), t.Len())); err != nil {
			return Notes{}, err
		}
		if err := file.addPage(&page); err != nil {
			return Notes{}, err
		}
	}
	notes := Notes{NotUTF8: notUTF8}
	for i := range columns {
		notes.NotUTF8 = notes.NotUTF8 || columns[i].values.notUTF8
	}
	return notes, file.close()
}
