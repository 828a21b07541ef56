package merge_test

import (
	"log"
	"os"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
)

// Several queries read their input once, and are finished one by one.
func Example_severalQueries() {
	all, err := aggregate.Fold(aggregate.Query{Several: []aggregate.Query{
		{Name: "hosts", By: []string{"host"}},
		{Name: "slow", Where: "ms > 10", Stats: []string{"max(ms)"}},
	}}, "metrics.csv", []byte("host,ms\na,5\nb,40\na,12\n"))
	if err != nil {
		log.Fatal(err)
	}
	var board render.Board
	for _, name := range all.Plan().Names() {
		only, err := all.Only(name)
		if err != nil {
			log.Fatal(err)
		}
		result, err := merge.Finish(only, merge.Options{})
		if err != nil {
			log.Fatal(err)
		}
		board.Sections = append(board.Sections, render.Section{Name: name, Table: result})
	}
	if _, err := render.WriteBoard(os.Stdout, board, render.Options{Format: render.Prometheus}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// # HELP rowfold_hosts_count count
	// # TYPE rowfold_hosts_count gauge
	// rowfold_hosts_count{host="a"} 2
	// rowfold_hosts_count{host="b"} 1
	// # HELP rowfold_slow_max_ms max(ms)
	// # TYPE rowfold_slow_max_ms gauge
	// rowfold_slow_max_ms 40
}
