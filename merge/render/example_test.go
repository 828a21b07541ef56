package render_test

import (
	"fmt"
	"log"
	"os"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/merge/render"
)

// visits is a Table. The result of a query is one too.
type visits []struct {
	page  string
	count int64
}

func (v visits) Len() int { return len(v) }

func (v visits) Columns() []aggregate.Column {
	return []aggregate.Column{{Name: "page", Key: true}, {Name: "count", Func: "count"}}
}

func (v visits) Cell(row, column int) aggregate.Value {
	if column == 0 {
		return aggregate.Value{Kind: aggregate.Text, Text: v[row].page}
	}
	return aggregate.Value{Kind: aggregate.Number, Number: decimal.New(v[row].count, 0)}
}

func ExampleWrite() {
	table := visits{{"/", 1200}, {"/docs", 450}}
	for _, o := range []render.Options{{Format: render.Aligned, Bars: true, Width: 30}, {Format: render.JSONL}} {
		if _, err := render.Write(os.Stdout, table, o); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// page   count
	// ─────  ─────
	// /       1200  ████████████████
	// /docs    450  ██████
	// {"page":"/","count":1200}
	// {"page":"/docs","count":450}
}

func ExampleEscape() {
	fmt.Println(render.Escape("caf\xe9\x1b[2J\n"))
	// Output: caf\xe9\x1b[2J\n
}
