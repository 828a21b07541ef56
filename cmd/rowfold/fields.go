package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/reader"
)

var fieldsCommand = cli.Command{
	Name:    "fields",
	Summary: "Show a file's format, fields, types and sample values, and suggest a query. Of a saved result, show its query and inputs.",
	Examples: `
  rowfold fields app.jsonl
  rowfold fields -o json metrics.csv.gz`,
	New: func() cli.Runner { return new(fieldsFlags) },
}

type fieldsFlags struct {
	Files []string `arg:"" optional:"" name:"file" help:"Files to look at the start of. With none, or -, standard input."`

	cli.InputFlags  `group:"Input"`
	cli.FormatFlags `group:"Output"`
	cli.Console
}

func (f *fieldsFlags) Run(context.Context, *cli.Files) error {
	read, err := f.Options()
	if err != nil {
		return err
	}
	if len(f.Files) == 0 {
		f.Files = []string{"-"}
	}
	sources, err := reader.Stat(f.Files, read)
	if err != nil {
		return err
	}
	for _, source := range sources {
		defer source.Close()
	}
	described, err := describeAll(sources)
	if err != nil {
		return err
	}
	for i, group := range groupAlike(described) {
		if err := f.printGroup(group, i > 0); err != nil {
			return err
		}
	}
	return nil
}

// printGroup prints the table of the first of some like files, and the notes of them all.
func (f *fieldsFlags) printGroup(group []describedFile, spaced bool) error {
	const mostNoted = 5
	file := group[0]
	if file.saved != nil {
		return f.print(file.saved, file.saved.heading(), cli.ShellWords([]string{"rowfold", "merge", file.name}), spaced)
	}
	var others []string
	noted, unread := 0, 0
	for i, each := range group {
		if noted += min(len(each.Notes), 1); noted <= mostNoted {
			for _, note := range each.Notes {
				f.Note("%s: %s", each.name, note)
			}
		}
		if i > 0 {
			others, unread = append(others, each.name), unread+each.Unread
		}
	}
	if noted > mostNoted {
		f.Note("left out the notes on %s", cli.Count(noted-mostNoted, "more file"))
	}
	if file.More {
		f.Note("%s: only its first %d fields are listed", file.name, len(file.Fields))
	}
	heading, command := file.heading(), ""
	if len(others) > 0 {
		heading += "; alike in format and fields: " + cli.ListSome(others) + andUnread(unread, ", with ")
	}
	if len(file.Fields) > 0 {
		command = cli.SuggestedCommand(file.Description, file.name, f.Words()...)
	}
	return f.print(file, heading, command, spaced)
}

func andUnread(lines int, conjunction string) string {
	if lines == 0 {
		return ""
	}
	return conjunction + cli.Count(lines, "line") + " that cannot be read"
}

// A describedFile is a table with a row for each field.
type describedFile struct {
	reader.Description
	name  string
	saved *savedResult // instead, if it is one
}

// describeAll looks at several sources at once, since each remote one is a wait. Its error is the first in order.
func describeAll(sources []*reader.Source) ([]describedFile, error) {
	described, errs := make([]describedFile, len(sources)), make([]error, len(sources))
	opening, failed := errgroup.WithContext(context.Background())
	opening.SetLimit(16)
	for i := 0; i < len(sources) && failed.Err() == nil; i++ {
		opening.Go(func() error {
			described[i], errs[i] = describe(sources[i])
			return errs[i]
		})
	}
	_ = opening.Wait() // errs has it
	return described, cmp.Or(errs...)
}

func describe(source *reader.Source) (describedFile, error) {
	in, err := source.Open()
	if err != nil {
		return describedFile{}, err
	}
	defer in.Close()
	name := handle.Get(in).About().Name
	if head, _ := handle.Get(in).Head(); saved.IsSaved(head) {
		result, err := describeSaved(handle.Get(source).Name(), head)
		return describedFile{name: name, saved: result}, err
	}
	d, err := in.Describe()
	return describedFile{Description: d, name: name}, err
}

func (f *fieldsFlags) print(table render.Table, heading, command string, spaced bool) error {
	options := f.RenderOptions()
	var before, after string
	if f.Output == nil || options.Format == render.Aligned {
		options.Format, before = render.Aligned, render.Escape(heading)+"\n\n"
		if spaced {
			before = "\n" + before
		}
		if command != "" {
			after = "\nTry:\n  " + render.Escape(command) + "\n"
		}
	}
	if _, err := fmt.Print(before); err != nil {
		return err
	}
	if _, err := render.Write(os.Stdout, table, options); err != nil {
		return err
	}
	_, err := fmt.Print(after)
	return err
}

func (d describedFile) heading() string {
	if len(d.Fields) == 0 && d.Rows+d.Unread == 0 {
		return d.name + ": no rows"
	}
	rows := cli.Count(d.Rows, "row") + andUnread(d.Unread, " and ")
	if !d.Whole {
		rows = "judged on the first " + rows
	}
	return d.name + ": " + d.Reading + ", " + rows
}

func (d describedFile) Columns() []aggregate.Column {
	return []aggregate.Column{{Name: "field", Key: true}, {Name: "type", Key: true}, {Name: "present", Key: true}, {Name: "distinct", Key: true}, {Name: "samples", Key: true}}
}

func (d describedFile) Len() int { return len(d.Fields) }

func (d describedFile) Cell(row, column int) aggregate.Value {
	const sampleWidth = 60
	field := d.Fields[row]
	var text string
	switch column {
	case 0:
		text = field.Name
	case 1:
		text = field.Type
	case 2:
		text = share(field.Present, d.Rows)
	case 3:
		return aggregate.Value{Kind: aggregate.Number, Number: decimal.New(int64(field.Distinct), 0)}
	default:
		text = strings.Join(field.Samples, " | ")
		if short := fmt.Sprintf("%.*s", sampleWidth, text); short != text {
			text = short + "…"
		}
	}
	if text == "" {
		return aggregate.Value{}
	}
	return aggregate.Value{Kind: aggregate.Text, Text: text}
}

// share says 0% only of none, and 100% only of all.
func share(part, whole int) string {
	if part > 0 && 100*part < whole {
		return "<1%"
	}
	return fmt.Sprint(100*part/max(whole, 1), "%")
}
