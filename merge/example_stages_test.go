package merge_test

import (
	"log"
	"os"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/reader"
)

// This is the whole design in one goroutine. Package worker moves the folding
// into other processes, and runs a range again if its process dies.
func Example_stages() {
	in, err := reader.Open("../testdata/samples/metrics.csv", reader.Options{})
	check(err)
	defer in.Close()

	// The query's fields help to find how the input is written.
	plan, err := aggregate.Compile(aggregate.Query{By: []string{"host"}, Stats: []string{"count,max(ms)"}}, in)
	check(err)
	folder, err := plan.NewFolder(in)
	check(err)

	// Each range is folded on its own, and the order of merging does not matter.
	var merger merge.Merger
	for r, err := range in.Ranges(512) {
		check(err)
		partial, err := folder.Fold(r)
		check(err)
		check(merger.Add(partial))
	}

	whole, err := merger.Partial()
	check(err)
	result, err := merge.Finish(whole, merge.Options{Sort: "count desc"})
	check(err)
	_, err = render.Write(os.Stdout, result, render.Options{Format: render.CSV})
	check(err)
	// Output:
	// host,count,max(ms)
	// web-2,16,244
	// web-3,15,130.3
	// web-1,9,91.2
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
