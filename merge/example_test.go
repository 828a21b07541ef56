package merge_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
)

func ExampleFinish() {
	query := aggregate.Query{By: []string{"item"}, Stats: []string{"sum(price) as total"}}
	partial, err := aggregate.Fold(query, "sales.csv", []byte("item,price\ntea,0.10\njam,4.50\ntea,0.20\noil,9\n"))
	if err != nil {
		log.Fatal(err)
	}
	result, err := merge.Finish(partial, merge.Options{Sort: "total", Top: 2})
	if err != nil {
		log.Fatal(err)
	}
	for row := range result.Rows() {
		fmt.Println(row[0].Text, row[1].Float64())
	}
	// Output:
	// tea 0.3
	// jam 4.5
}

// Saved results merge exactly, percentiles included, without the raw data.
func ExampleMerger() {
	var merger merge.Merger
	for day, text := range map[string]string{"mon": "host,ms\nweb,10\nweb,20\n", "tue": "host,ms\nweb,90\n"} {
		partial, err := aggregate.Fold(aggregate.Query{Stats: []string{"median(ms)"}}, day, []byte(text))
		if err != nil {
			log.Fatal(err)
		}
		var file bytes.Buffer
		if _, err := partial.WriteTo(&file); err != nil {
			log.Fatal(err)
		}
		if err := merger.Read(day+".rf", &file); err != nil {
			log.Fatal(err)
		}
	}
	week, err := merger.Partial()
	if err != nil {
		log.Fatal(err)
	}
	result, err := merge.Finish(week, merge.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Cell(0, 0))
	// Output: 20
}
