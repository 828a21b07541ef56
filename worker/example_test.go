package worker_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/worker"
)

// The program's main must call worker.Main first.
func ExampleRun() {
	result, summary, err := worker.Run(context.Background(), worker.Job{
		Inputs: []string{"../testdata/samples/app.jsonl"},
		Query:  aggregate.Query{By: []string{"host"}, Stats: []string{"mean(ms) as mean", "max(time)"}},
		Order:  merge.Options{Sort: "mean", Desc: true},
	})
	if err != nil {
		log.Fatal(err)
	}
	for row := range result.Rows() {
		host, mean, last := row[0].Text, row[1].Float64(), row[2].Time
		fmt.Printf("%s takes %.0f ms, and was last seen at %s\n", host, mean, last.Format("15:04"))
	}
	fmt.Println(summary.Rows.Read, "rows")
	// Output:
	// web-2 takes 420 ms, and was last seen at 11:56
	// web-1 takes 318 ms, and was last seen at 11:57
	// 60 rows
}
