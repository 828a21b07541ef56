package render

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge/internal/places"
	tt "github.com/rowfold/rowfold/merge/internal/tabletest"
)

func openParquet(t interface{ Fatal(...any) }, data string) *parquet.File {
	file, err := parquet.OpenFile(strings.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// readParquet reads a file with parquet-go's own reader, and spells each cell as CSV would.
func readParquet(t interface{ Fatal(...any) }, data string) (rows [][]string) {
	var err error
	file := openParquet(t, data)
	reader := parquet.NewReader(file)
	for batch := make([]parquet.Row, 1000); err == nil; {
		var n int
		n, err = reader.ReadRows(batch)
		for _, row := range batch[:n] {
			cells := make([]string, len(row))
			for i, v := range row {
				cells[i] = spellParquet(v, file.Metadata().Schema[1+i])
			}
			rows = append(rows, cells)
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return rows
}

func spellParquet(v parquet.Value, schema format.SchemaElement) string {
	if v.IsNull() {
		return ""
	}
	switch logical := schema.LogicalType.Value.(type) {
	case *format.TimestampType:
		return tt.Time(time.UnixMicro(v.Int64()).UTC()).String()
	case *format.DecimalType:
		coefficient := new(big.Int).SetBytes(v.ByteArray())
		coefficient.Sub(coefficient, new(big.Int).Lsh(big.NewInt(int64(coefficient.Bit(127))), 128))
		return tt.Number(fmt.Sprintf("%ve-%d", coefficient, logical.Scale)).String()
	}
	if v.Kind() == parquet.Double {
		return strconv.FormatFloat(v.Double(), 'f', -1, 64)
	}
	return v.String()
}

func TestParquetReadsBackWithOneSchema(t *testing.T) {
	type kind struct {
		column aggregate.Column
		cells  *rapid.Generator[aggregate.Value]
	}
	kinds := []kind{
		{aggregate.Column{Kind: aggregate.Text, Key: true}, rapid.Map(rapid.StringN(1, 9, -1), tt.Text)},
		{aggregate.Column{Kind: aggregate.Number, Key: true}, rapid.Map(rapid.StringMatching(`-?[1-9][0-9]{0,8}\.[0-9]{1,5}`), tt.Number)},
		{aggregate.Column{Kind: aggregate.Number, Func: "count"}, rapid.Map(rapid.IntRange(0, 1e17), func(n int) aggregate.Value { return tt.Scaled(n, 0) })},
		{aggregate.Column{Kind: aggregate.Number}, rapid.Map(rapid.StringMatching(`-?[0-9]{1,22}(\.[0-9]{1,15})?`), tt.Number)},
		{aggregate.Column{Kind: aggregate.Ratio}, rapid.Map(rapid.Int64Range(1, 99), func(n int64) aggregate.Value { return tt.Mean("-10.5", n) })},
		{aggregate.Column{Kind: aggregate.Time}, rapid.Map(rapid.Int64Range(-6e16, 2e17), func(n int64) aggregate.Value { return tt.Time(time.UnixMicro(n).UTC()) })},
	}
	rapid.Check(t, func(t *rapid.T) {
		o := Options{Format: Parquet, Precision: rapid.Ptr(rapid.IntRange(0, 15), true).Draw(t, "precision")}
		var empty tt.Table
		columns := rapid.SliceOfN(rapid.SampledFrom(kinds), 3, 3).Draw(t, "columns")
		for _, c := range columns {
			c.column.Name, c.column.Decimals = "x", rapid.IntRange(0, 9).Draw(t, "decimals")
			empty.Header = append(empty.Header, c.column)
		}
		var want [][]string
		table := tt.New(empty.Header, rapid.IntRange(0, 20).Draw(t, "rows"), func(int) tt.Row {
			row, spelled := make(tt.Row, len(columns)), make([]string, len(columns))
			for i, c := range columns {
				row[i] = rapid.OneOf(c.cells, rapid.Just(aggregate.Value{})).Draw(t, "cell")
				switch {
				case !places.IsNumeric(row[i]) || c.column.Key || c.column.Func == "count":
					spelled[i] = row[i].String()
				case o.Precision == nil:
					spelled[i] = strconv.FormatFloat(row[i].Float64(), 'f', -1, 64)
				default:
					spelled[i] = tt.Number(string(places.Fixed(c.column, *o.Precision).Append(nil, row[i]))).String()
				}
			}
			want = append(want, spelled)
			return row
		})
		file := written(t, table, o)
		if got := readParquet(t, file); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %q, want %q", got, want)
		}
		if got, want := openParquet(t, file).Schema().String(), openParquet(t, written(t, empty, o)).Schema().String(); got != want {
			t.Fatalf("the schema is %s, but %s with no rows", got, want)
		}
	})
}

func TestParquetRefusesWhatDoesNotFit(t *testing.T) {
	for _, c := range []struct {
		cell      aggregate.Value
		key       bool
		precision *int
		want      string
	}{
		{tt.Number("1e400"), false, nil, "fit Parquet's double"},
		{tt.Number("1e-400"), false, nil, "fit Parquet's double"},
		{tt.Number("9007199254740993"), true, nil, `9007199254740993 in column "x"`},
		{tt.Time(time.Unix(0, 1)), true, nil, "microseconds"},
		{tt.Number("1e36"), false, new(2), "decimal(38,2)"},
		{tt.Number("0"), false, new(39), "--precision"},
	} {
		table := tt.Table{Header: []aggregate.Column{{Name: "x", Key: c.key, Kind: c.cell.Kind}}, Rows: []tt.Row{{c.cell}}}
		if _, err := Write(io.Discard, table, Options{Format: Parquet, Precision: c.precision}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want an error with %s", c.cell, err, c.want)
		}
	}
}

func TestParquetRowGroups(t *testing.T) {
	table := counting(2*rowGroupRows + 5)
	rows := readParquet(t, written(t, table, Options{Format: Parquet}))
	if len(rows) != table.Len() {
		t.Fatalf("got %d rows", len(rows))
	}
	for i, row := range rows {
		if row[0] != table.Cell(i, 0).String() || row[1] != table.Cell(i, 1).String() {
			t.Fatalf("row %d is %q", i, row)
		}
	}
}

func TestParquetIsNotForTerminals(t *testing.T) {
	var out strings.Builder
	if _, err := Write(&out, counting(1), Options{Format: Parquet, Terminal: true}); err == nil || out.Len() > 0 {
		t.Errorf("got %v after %d bytes", err, out.Len())
	}
}

func TestParquetTextThatIsNotUTF8(t *testing.T) {
	table := tt.Table{Header: tt.Header("k", "", 0), Rows: []tt.Row{{tt.Text("caf\xe9")}}}
	for raw, want := range map[bool]string{false: `caf\xe9`, true: "caf\xe9"} {
		var out strings.Builder
		notes, err := Write(&out, table, Options{Format: Parquet, Raw: raw})
		if got := readParquet(t, out.String())[0][0]; err != nil || got != want || notes.NotUTF8 == raw {
			t.Errorf("raw %v: got %q, %+v, %v", raw, got, notes, err)
		}
	}
}

func TestParquetInDuckDB(t *testing.T) {
	duckdb, err := exec.LookPath("duckdb")
	if err != nil {
		t.Skip("duckdb is not on PATH")
	}
	noon := tt.Time(time.Date(2026, 3, 1, 12, 0, 0, 5000, time.FixedZone("", 3600)))
	for _, c := range []struct {
		cells   tt.Row
		options Options
		want    string // the type, and then the cells
	}{
		{tt.Row{tt.Text("=東京\n"), {}, tt.Text("caf\xe9")}, Options{}, "VARCHAR|=東京\n|NULL|caf\\xe9"},
		{tt.Row{tt.Text("caf\xe9")}, Options{Raw: true}, `BLOB|caf\xE9`},
		{tt.Row{tt.Number("7"), tt.Number("-0.25"), {}}, Options{}, "DOUBLE|7.0|-0.25|NULL"},
		{tt.Row{tt.Number("-12345678901234567890123.5"), tt.Number("-1")}, Options{Precision: new(1)}, "DECIMAL(38,1)|-12345678901234567890123.5|-1.0"},
		{tt.Row{tt.Mean("1", 3)}, Options{}, "DOUBLE|0.3333333333333333"},
		{tt.Row{tt.Mean("-2", 3), tt.Mean("4", 2)}, Options{Precision: new(3)}, "DECIMAL(38,3)|-0.667|2.000"},
		{tt.Row{noon, {}}, Options{}, "TIMESTAMP WITH TIME ZONE|2026-03-01 11:00:00.000005+00|NULL"},
	} {
		path := filepath.Join(t.TempDir(), "result.parquet")
		table := tt.New(tt.Header("", "x,x", 0), len(c.cells), func(i int) tt.Row { return tt.Row{{}, c.cells[i]} })
		table.Header[1].Kind = c.cells[0].Kind
		c.options.Format = Parquet
		if err := os.WriteFile(path, []byte(written(t, table, c.options)), 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), duckdb, "-csv", "-noheader", "-c",
			"SELECT column_type FROM (DESCRIBE SELECT x_2 FROM 'result.parquet'); SELECT coalesce(x_2::VARCHAR, 'NULL') FROM 'result.parquet'")
		cmd.Dir, cmd.Env = filepath.Dir(path), append(os.Environ(), "TZ=UTC")
		out, err := cmd.CombinedOutput()
		rows, csvErr := csv.NewReader(strings.NewReader(string(out))).ReadAll()
		if got := strings.Join(slices.Concat(rows...), "|"); err != nil || csvErr != nil || got != c.want {
			t.Errorf("DuckDB said %q, %v; want %q", out, err, c.want)
		}
	}
}
