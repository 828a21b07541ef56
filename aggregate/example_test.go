package aggregate_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"log"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
)

func ExampleFold() {
	query := aggregate.Query{By: []string{"host"}, Stats: []string{"count", "median(ms)"}}
	partial, err := aggregate.Fold(query, "metrics.csv", []byte("host,ms\nweb,12.5\ndb,80\nweb,20\n"))
	if err != nil {
		log.Fatal(err)
	}
	result, err := merge.Finish(partial, merge.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for row := range result.Rows() {
		fmt.Println(row)
	}
	// Output:
	// [db 1 80]
	// [web 2 16.25]
}

// FoldReader takes any stream, compressed or not.
func ExampleFoldReader() {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, "level=info ms=5\nlevel=error ms=90\nlevel=info ms=7\n")
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	query := aggregate.Query{By: []string{"level"}, Stats: []string{"sum(ms)"}}
	partial, err := aggregate.FoldReader(query, "app.log.gz", &packed, reader.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := merge.Finish(partial, merge.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for row := range result.Rows() {
		fmt.Println(row[0].Text, row[1].Float64())
	}
	// Output:
	// error 90
	// info 12
}
