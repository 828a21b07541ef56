package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/merge/report"
	"github.com/rowfold/rowfold/worker"
)

// FormatFlags say how to write a table.
type FormatFlags struct {
	Output *outputFormat `short:"o" enum:"${outputs}" placeholder:"FORMAT" help:"Output format: one of ${outputs}. The default is table on a terminal, and csv otherwise."`
	Raw    bool          `help:"In CSV, TSV, 1brc and Parquet, write text as it is, even if a spreadsheet would run it."`
}

// An outputFormat is a format's name, which is easily mistaken for a file's.
type outputFormat render.Format

func (f *outputFormat) UnmarshalText(text []byte) error {
	if name := string(text); strings.ContainsAny(name, "./") {
		return fmt.Errorf("this takes a format, and no file: the result goes to standard output, as in %s", redirection(name))
	}
	*f = outputFormat(text)
	return nil
}

// formatOfFile returns the output format that a file's name suggests, if any.
func formatOfFile(name string) (render.Format, bool) {
	format := render.Format(strings.TrimPrefix(strings.ToLower(filepath.Ext(name)), "."))
	if format == "md" {
		format = render.Markdown
	}
	return format, slices.Contains(render.Formats(), format)
}

// redirection returns the words that write a result to a file.
func redirection(name string) string {
	format, known := formatOfFile(name)
	if !known {
		format = render.CSV
	}
	return fmt.Sprintf("-o %s > %s", format, ShellWords([]string{name}))
}

// RenderOptions returns how to write to standard output. The format is the one
// asked for, or else the usual one for where it goes.
func (f *FormatFlags) RenderOptions() render.Options {
	o := render.Options{Format: render.CSV, Raw: f.Raw, Terminal: IsTerminal(os.Stdout)}
	if o.Terminal {
		o.Format, o.Color = render.Aligned, os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		o.Width, _, _ = term.GetSize(int(os.Stdout.Fd())) // unknown, it is no limit
	}
	if f.Output != nil {
		o.Format = render.Format(*f.Output)
	}
	return o
}

// outputNames lists what --output takes.
func outputNames() string {
	var names []string
	for _, format := range render.Formats() {
		names = append(names, string(format))
	}
	return strings.Join(names, ", ")
}

// IsTerminal says whether f is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// OutputFlags say where a result goes.
type OutputFlags struct {
	FormatFlags
	Precision *int   `placeholder:"N" help:"Round statistics to N decimals."`
	Bars      bool   `help:"Print a table with a bar for the first statistic."`
	Only      string `placeholder:"NAME" help:"Print just this one of several queries, in any format."`
	Metrics   string `placeholder:"FILE" help:"Also write the result in Prometheus's text format, as for node_exporter's textfile collector."`
	Save      string `placeholder:"FILE" help:"Also save the result, to combine with others by rowfold merge."`
	Report    string `placeholder:"FILE" help:"Also write an HTML page with a chart and a table for each query."`
	Trace     string `placeholder:"FILE" help:"Also write the timeline in the Chrome trace format, for Perfetto."`
	ForceFlag
}

// An Output is where a result is about to go.
type Output struct {
	flags                        *OutputFlags
	files                        *Files
	save, report, metrics, trace io.Writer
	console                      *Console
}

// Open checks the flags and creates the files among others, so that no long run
// fails at its end for a mistake in them.
func (f *OutputFlags) Open(files *Files, console *Console) (*Output, error) {
	if err := checkPrecision(f.Precision); err != nil {
		return nil, err
	}
	switch {
	case f.Bars && f.Output != nil && render.Format(*f.Output) != render.Aligned:
		return nil, Usagef("--bars is for a table, not --output %s", *f.Output)
	case f.Output != nil && render.Format(*f.Output) == render.Parquet && IsTerminal(os.Stdout):
		return nil, Usagef("a terminal cannot show Parquet: redirect the output, as in -o parquet > result.parquet")
	}
	o := &Output{flags: f, files: files, console: console}
	var err error
	if o.save, err = files.Create("--save", f.Save); err != nil {
		return nil, err
	}
	if _, looksPrinted := formatOfFile(f.Save); looksPrinted && !f.Force {
		return nil, Usagef("--save writes a binary file for rowfold merge, such as result.rf; to write the table to a file, use %s", redirection(f.Save))
	}
	if o.report, err = files.Create("--report", f.Report); err != nil {
		return nil, err
	}
	if o.metrics, err = files.Create("--metrics", f.Metrics); err != nil {
		return nil, err
	}
	o.trace, err = files.Create("--trace", f.Trace)
	return o, err
}

func checkPrecision(precision *int) error {
	if precision != nil && (*precision < 0 || *precision > render.MaxPrecision) {
		return Usagef("--precision must be from 0 to %d", render.MaxPrecision)
	}
	return nil
}

// Prepare gives a job the orders of its several queries, and refuses a format that cannot hold their answers.
func (o *Output) Prepare(job *worker.Job) error {
	shown, err := presentationOf(job.Query)
	if err != nil || job.Query.IsChallenge() { // which may yet give way to an overview
		return err
	}
	var names []string
	job.Orders = map[string]merge.Options{}
	for _, q := range job.Query.Several {
		names, job.Orders[q.Name] = append(names, q.Name), shown.order(q.Name, job.Order, o.flags.Only)
	}
	_, err = o.renderOptions(names, shown)
	return err
}

// WantsSpans says whether the run must be traced.
func (o *Output) WantsSpans() bool { return o.report != nil || o.trace != nil }

// Write saves, sorts and prints a result. It returns ErrIncomplete if ranges are missing,
// and an error of its own if a group meets the condition of --fail-if.
func (o *Output) Write(saved *aggregate.Partial, order merge.Options, summary *worker.Summary) error {
	if err := o.Save(saved, summary); err != nil {
		return err
	}
	a, err := o.finish(saved, order, summary)
	if err != nil {
		return err
	}
	defer a.Close()
	summary.Spilled += saved.Spilled()
	if o.report != nil {
		if err := a.writeReport(o.report, summary); err != nil {
			return err
		}
	}
	if o.metrics != nil {
		if err := o.writeMetrics(a, summary); err != nil {
			return err
		}
	}
	if err := o.Close(summary); err != nil {
		return err
	}
	notes, err := render.WriteBoard(os.Stdout, a.Board, a.options)
	if err != nil {
		return err
	}
	o.console.noteOnce(&worker.Summary{Notes: saved.Notes()})
	if notes.NotUTF8 {
		o.console.Note(`some text is not UTF-8, and is shown as \xNN; --encoding reads it as what it is, such as latin1`)
	}
	return cmp.Or(o.console.Summarise(summary), a.alert())
}

func (o *Output) writeMetrics(a *answer, summary *worker.Summary) error {
	if len(summary.Missing) > 0 {
		o.console.Warn("%s is not written: Prometheus could not tell that it is incomplete", o.flags.Metrics)
		o.files.Drop(o.metrics)
		return nil
	}
	return a.writeMetrics(o.metrics)
}

// Save writes the file of --save, if there is one.
func (o *Output) Save(saved *aggregate.Partial, summary *worker.Summary) error {
	if o.save == nil {
		return nil
	}
	if len(summary.Missing) > 0 {
		o.console.Warn("%s is not written: a later merge could not tell that it is incomplete", o.flags.Save)
		o.files.Drop(o.save)
		return nil
	}
	_, err := saved.WriteTo(o.save)
	return err
}

// Close writes the trace, and makes all the files appear.
func (o *Output) Close(summary *worker.Summary) error {
	if o.trace != nil {
		if err := report.WriteTrace(o.trace, describe(summary)); err != nil {
			return err
		}
	}
	return o.files.Commit()
}

func describe(s *worker.Summary) report.Run {
	run := report.Run{Title: ShellWords(CommandLine()), Spans: s.Spans, Warnings: warnings(s)}
	run.Facts = []report.Fact{{Name: "Rows", Value: humanize.Comma(s.Rows.Read)}, {Name: "Time", Value: roughly(s.Elapsed)}}
	if s.Pool.Tasks > 0 {
		run.Facts = append(run.Facts,
			report.Fact{Name: "Input", Value: humanize.Bytes(uint64(s.Bytes))},
			report.Fact{Name: "Workers", Value: humanize.Comma(int64(s.Pool.Workers))},
			report.Fact{Name: "Ranges", Value: humanize.Comma(int64(rangeCount(s)))},
			report.Fact{Name: "Retries", Value: humanize.Comma(int64(s.Pool.Retries))},
			report.Fact{Name: "Kernel", Value: s.Kernel})
	}
	return run
}

func roughly(d time.Duration) string {
	if d < 100*time.Millisecond {
		return d.Round(100 * time.Microsecond).String()
	}
	return d.Round(time.Millisecond).String()
}

// CommandLine returns the running command, without the directory of its program.
func CommandLine() []string {
	program := os.Args[0][strings.LastIndexByte(os.Args[0], '/')+1:]
	return append([]string{program}, os.Args[1:]...)
}

// ShellWords joins words so that a shell reads them back as they are.
func ShellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%") == "":
			quoted[i] = word
		case strings.ContainsRune(word, '\'') && !strings.ContainsAny(word, "\"$`\\!"):
			quoted[i] = `"` + word + `"`
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
