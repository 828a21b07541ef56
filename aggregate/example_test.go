package aggregate_test

import (
	"fmt"
	"log"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader/detect"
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

// A Folder takes its input a range at a time, and can pass over bad rows.
func ExampleFolder() {
	head := []byte("Oslo;-3.5\nLima;19.0\n")
	plan, source, err := aggregate.Prepare(aggregate.Query{}, "weather.txt", head, false, detect.Hints{})
	if err != nil {
		log.Fatal(err)
	}
	folder, err := plan.NewFolder(aggregate.Options{})
	if err != nil {
		log.Fatal(err)
	}
	folder.Skip = func(row aggregate.BadRow) error {
		fmt.Printf("skipped %s: %v\n", row.Text, row.Cause)
		return nil
	}
	for _, text := range [][]byte{head[source.Layout.Start:], []byte("Oslo;cold\nOslo;1.5\n")} {
		if _, err := folder.Fold(source, text, len(text)); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%+v\n", folder.Partial().Rows())
	// Output:
	// skipped Oslo;cold: "cold" is not a number
	// {Read:4 Used:3 Filtered:0 Skipped:1}
}
