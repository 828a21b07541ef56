package worker_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/worker"
)

func ExampleResume() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	job := worker.Job{Inputs: []string{filepath.Join(dir, "app.log")}, Query: aggregate.Query{Stats: []string{"sum(ms)"}}}

	var live worker.Live
	for _, text := range []string{"path=/a ms=5\npath=/b ms=7\n", "path=/a ms=5\npath=/b ms=7\npath=/c ms=9\n"} {
		if err := os.WriteFile(job.Inputs[0], []byte(text), 0o600); err != nil {
			panic(err)
		}
		saved, summary, err := worker.Resume(context.Background(), job, live)
		if err != nil {
			panic(err)
		}
		fmt.Println(summary.Rows.Read, "new,", saved.Rows().Read, "in all")
		live.From = saved
	}
	// Output:
	// 2 new, 2 in all
	// 1 new, 3 in all
}
