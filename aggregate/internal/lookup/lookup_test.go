package lookup

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/field"
)

func open(text string, keys int) (*Table, error) {
	t, err := Open("t.csv", []byte(text), []field.Field{field.Named("a")}, content.Nulls{})
	if err != nil {
		return nil, err
	}
	return t, t.Index([]int{0, 1}[:keys])
}

func columnOf(cells ...string) *batch.Column {
	var c column.Texts
	c.Start(len(cells))
	for _, cell := range cells {
		c.Buffer = append(c.Buffer, cell...)
		c.EndCell()
	}
	return c.Column()
}

func TestFindsWhatAMapDoes(t *testing.T) {
	part := rapid.StringMatching(`[xy]{0,3}|x{4,13}y?`)
	rapid.Check(t, func(t *rapid.T) {
		text, want, repeatedAt := "a,b,v\n", map[[2]string]string{}, int64(0)
		for row := range rapid.IntRange(1, 30).Draw(t, "rows") {
			key := [2]string{part.Draw(t, "a"), part.Draw(t, "b")}
			text += fmt.Sprintf("%s,%s,%d\n", key[0], key[1], row)
			if want[key] != "" && repeatedAt == 0 {
				repeatedAt = int64(row + 2)
			}
			if key[0] != "" && key[1] != "" {
				want[key] = fmt.Sprint(row)
			}
		}
		table, err := open(text, 2)
		if bad, ok := errors.AsType[*fault.RowError](err); ok && bad.Line == repeatedAt {
			return
		} else if err != nil || repeatedAt != 0 {
			t.Fatalf("got %v, with a key repeated on line %d", err, repeatedAt)
		}
		as, bs := rapid.SliceOfN(part, 50, 50).Draw(t, "as"), rapid.SliceOfN(part, 50, 50).Draw(t, "bs")
		for i, row := range table.Finder().Rows([]*batch.Column{columnOf(as...), columnOf(bs...)}, nil) {
			if got := table.Column(2).Cells.Cell(int(table.Column(2).Of[row])); string(got) != want[[2]string{as[i], bs[i]}] {
				t.Fatalf("%q, %q found %q", as[i], bs[i], got)
			}
		}
	})
}

func TestLimits(t *testing.T) {
	var text strings.Builder
	text.WriteString("a,b\n")
	for row := range MaxRows {
		fmt.Fprintf(&text, "%d,1\n", row)
	}
	table, err := open(text.String(), 1)
	if err != nil {
		t.Fatal(err)
	}
	if rows := table.Finder().Rows([]*batch.Column{columnOf("999999", "x")}, nil); rows[0] != MaxRows || rows[1] != 0 {
		t.Errorf("found the rows %v", rows)
	}
	for _, over := range []string{text.String() + "x,1\n", "a,b\n1," + strings.Repeat("x", MaxSize)} {
		if _, err := open(over, 1); !errors.Is(err, ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAColumnOfManyDistinctCells(t *testing.T) {
	const rows = 50_000
	var text strings.Builder
	text.WriteString("a,b\n")
	for row := range rows {
		fmt.Fprintf(&text, "%d,v%d\n", row, row/2)
	}
	table, err := open(text.String(), 1)
	if err != nil {
		t.Fatal(err)
	}
	for row, c := 0, table.Column(1); row < rows; row++ {
		if got := c.Cells.Cell(int(c.Of[row+1])); string(got) != fmt.Sprint("v", row/2) {
			t.Fatalf("row %d has %q", row, got)
		}
	}
}
