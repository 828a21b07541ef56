package ingest_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/rowfold/rowfold/reader/internal/ingest"
)

// Cut an input into ranges, and read each as a worker would.
func Example() {
	sources, err := ingest.Stat([]string{"-"})
	if err != nil {
		log.Panic(err)
	}
	defer sources[0].Close()
	in, err := sources[0].Open(ingest.Options{Stdin: strings.NewReader("Oslo;3.1\nLima;19.4\nPune;27.0\n")})
	if err != nil {
		log.Panic(err)
	}
	defer in.Close()

	for r, err := range in.Ranges(ingest.Cut{Size: func(int64) int64 { return 12 }}) {
		if err != nil {
			log.Panic(err)
		}
		err = r.Map(func(text []byte) error {
			fmt.Printf("%d to %d: %q\n", r.Start, r.End, text[:r.Window.Length])
			return nil
		})
		r.Release()
		if err != nil {
			log.Panic(err)
		}
	}
	if err := in.Verify(); err != nil {
		log.Panic(err)
	}
	// Output:
	// 0 to 19: "Oslo;3.1\nLima;19.4\n"
	// 19 to 29: "Pune;27.0\n"
}

func ExampleOptions_encoding() {
	sources, err := ingest.Stat([]string{"-"})
	if err != nil {
		log.Panic(err)
	}
	defer sources[0].Close()
	in, err := sources[0].Open(ingest.Options{Encoding: "latin1", Stdin: strings.NewReader("Z\xfcrich;9.3\r")})
	if err != nil {
		log.Panic(err)
	}
	defer in.Close()

	head, whole := in.Head()
	fmt.Printf("%q %v\n", head, whole)
	// Output: "Zürich;9.3\n" true
}
