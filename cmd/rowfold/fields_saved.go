package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/saved"
)

// A savedResult is a table with a row for each column of a saved result.
type savedResult struct {
	name    string
	plan    *aggregate.Plan
	origin  saved.Origin
	columns []blocks.Column
}

// describeSaved reads the header of a saved result. Of standard input, only the head is left.
func describeSaved(name string, head []byte) (*savedResult, error) {
	var file io.Reader = bytes.NewReader(head)
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		opened, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		file = opened
	}
	header, err := saved.Inspect[aggregate.Recipe](file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	header.Recipe.Saved = true
	plan, err := header.Recipe.Compile()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &savedResult{name, plan, header.Origin, columnsOf(plan)}, nil
}

func (s *savedResult) heading() string {
	var inputs []string
	for _, in := range s.origin.Inputs {
		if in.Reading != "" {
			in.Name += " (" + in.Reading + ")"
		}
		inputs = append(inputs, in.Name)
	}
	kind := "a saved result"
	if shards := s.origin.Shards; len(shards) > 0 {
		kind = fmt.Sprintf("%s of %d saved", cli.Count(len(shards), "shard"), shards[0].Count)
	}
	return fmt.Sprintf("%s: %s, of %s, from %s", s.name, kind, s.plan, cmp.Or(cli.ListSome(inputs), "no input"))
}

func (s *savedResult) Columns() []aggregate.Column {
	return []aggregate.Column{{Name: "field", Key: true}, {Name: "type", Key: true}}
}

// columnsOf lists the columns of every query, after its name if there are several.
func columnsOf(plan *aggregate.Plan) (all []blocks.Column) {
	for i, query := range handle.Get(plan).Queries() {
		for _, c := range query.Result().Columns() {
			if names := plan.Names(); len(names) > 0 {
				c.Name = "[" + names[i] + "] " + c.Name
			}
			all = append(all, c)
		}
	}
	return all
}

func (s *savedResult) Len() int { return len(s.columns) }

func (s *savedResult) Cell(row, column int) aggregate.Value {
	c, text := s.columns[row], "statistic"
	if column == 0 {
		text = c.Name
	} else if c.Key {
		text = "key"
	}
	return aggregate.Value{Kind: aggregate.Text, Text: text}
}
