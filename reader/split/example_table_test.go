package split_test

import (
	"fmt"
	"log"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/split"
)

func ExampleDetect() {
	input := []byte("Stock list\n\npart;price\n\"bolt; long\";1,25\nnut\n5\" pipe;12,5\n")
	layout, err := split.Detect(input, true, split.Hints{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %v, delimiter %c decimal mark %c\n", layout.Format, layout.Names, layout.Delimiter, layout.Mark)

	scanner, err := split.New(layout, []field.Field{{Path: []field.Step{{Name: "part"}}}}, kernel.Auto)
	if err != nil {
		log.Fatal(err)
	}
	records := input[layout.Start:]
	_, err = scanner.Scan(records, len(records), func(b *batch.Batch) error {
		for row := range b.Rows() {
			fmt.Printf("%s\n", b.Columns[0].Cell(row))
		}
		for _, bad := range b.Bad {
			fmt.Printf("%q %s\n", b.Text[bad.Start:bad.End], bad.Cause)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// csv [part price], delimiter ; decimal mark ,
	// bolt; long
	// 5" pipe
	// "nut" has 1 cell, but the header has 2
}
