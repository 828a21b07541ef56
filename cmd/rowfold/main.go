// Command rowfold aggregates huge text files on crash-isolated worker processes.
package main

import (
	"os"
	"time"

	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/worker"
)

func main() {
	worker.Main()
	os.Exit(program().Main(os.Args[1:]))
}

func program() cli.Program {
	return cli.Program{
		Name:     "rowfold",
		Commands: []cli.Command{queryCommand, fieldsCommand, mergeCommand, genCommand, pipeCommand, learnCommand},
		Grace:    250 * time.Millisecond,
	}
}
