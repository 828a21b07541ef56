package format

import (
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/internal/format/internal/app"
	"github.com/rowfold/rowfold/reader/internal/format/internal/container"
	"github.com/rowfold/rowfold/reader/internal/format/internal/declared"
	"github.com/rowfold/rowfold/reader/internal/format/internal/influx"
	"github.com/rowfold/rowfold/reader/internal/format/internal/jsonl"
	"github.com/rowfold/rowfold/reader/internal/format/internal/layer"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
	"github.com/rowfold/rowfold/reader/internal/format/internal/logfmt"
	"github.com/rowfold/rowfold/reader/internal/format/internal/logformat"
	"github.com/rowfold/rowfold/reader/internal/format/internal/ltsv"
	"github.com/rowfold/rowfold/reader/internal/format/internal/prometheus"
	"github.com/rowfold/rowfold/reader/internal/format/internal/syslog"
)

// A Format is a way of writing records.
type Format string

// The formats.
const (
	Pairs      Format = "1brc" // key;value, with no quotes
	CSV        Format = "csv"
	TSV        Format = "tsv"
	Columns    Format = "columns" // a table aligned with spaces
	JSONL      Format = "jsonl"
	Access     Format = "access"
	W3C        Format = "w3c"
	Zeek       Format = "zeek"
	LTSV       Format = "ltsv"
	Prometheus Format = "prometheus"
	Influx     Format = "influx"
	Logfmt     Format = "logfmt"
	App        Format = "app"     // a time, a level and a message
	Pattern    Format = "pattern" // the named groups of a regular expression
	Lines      Format = "lines"   // plain text
)

// The wrappers, whose lines each carry a line of another log. Syslog is a format of its own too.
const (
	CRI        Format = "cri"
	Docker     Format = "docker"
	Kubectl    Format = "kubectl"
	Compose    Format = "compose"
	Syslog     Format = "syslog"
	Timestamps Format = "timestamps"
)

// A builder makes the splitter of one format, with no layer on it.
type builder func(Layout, []field.Field, kernel.Kernel) (layer.Splitter, error)

// An entry is a row of the table of formats. Only the first two fields are required.
type entry struct {
	format Format
	build  builder

	table, typedNumbers bool // see the methods of Layout

	// recognize says whether one line proves the format, and with what LogFormat.
	recognize func(line []byte) (logFormat string, ok bool)

	// Of a format that is no table, names lists the fields of every record, or
	// survey yields those that the records in text name for themselves.
	names  func(Layout) ([]string, error)
	survey func(text []byte, yield func([]field.Step) bool)

	// dialect is set if lines among the rows name the columns.
	dialect *declared.Dialect

	// A wrapper has an envelope, and judges whether a line fits it and proves it.
	// If it splits records, hasNoParts is a quick test that holds only of text with none.
	envelope   *layer.Envelope
	judge      func(line []byte) (fits, proves bool)
	hasNoParts func(text []byte) bool
}

// formats is in the order in which they are asked to recognize a line.
var formats []entry

func init() { // as a plain initialiser, the table would refer to itself through Layout's methods
	formats = []entry{
		{format: Pairs, build: newPairs, table: true},
		{format: CSV, build: newTable, table: true},
		{format: TSV, build: newTable, table: true},
		{format: Columns, build: newColumns, names: func(l Layout) ([]string, error) { return l.Names, nil }},
		{format: JSONL, build: newJSONL, recognize: fits(jsonl.Fits), survey: jsonl.Survey, typedNumbers: true},
		{format: Access, build: newAccess, recognize: logformat.Recognize, names: accessNames},
		{format: W3C, build: newDeclared, dialect: &declared.W3C, survey: declared.W3C.Survey},
		{format: Zeek, build: newDeclared, dialect: &declared.Zeek, survey: declared.Zeek.Survey},
		labelled(LTSV, lines.Labels{Read: ltsv.Read, Aliases: ltsv.Aliases}, ltsv.Fits),
		labelled(Prometheus, lines.Labels{Read: prometheus.Read}, prometheus.Fits),
		labelled(Influx, lines.Labels{Read: influx.Read}, influx.Fits),
		{format: Logfmt, build: newLogfmt, recognize: fits(logfmt.Fits), survey: logfmt.Survey},
		{format: App, build: newApp, names: func(Layout) ([]string, error) { return app.Names, nil }},
		{format: Pattern, build: newPattern, names: patternNames},
		{format: Lines, build: newPlain},

		{format: CRI, build: newCRI, envelope: &container.CRI, judge: container.JudgeCRI, hasNoParts: container.CRIHasNoParts},
		{format: Docker, build: newDocker, envelope: &container.Docker, judge: container.JudgeDocker, hasNoParts: container.DockerHasNoParts},
		{format: Kubectl, build: prefixed(container.Kubectl), envelope: &container.Source, judge: container.JudgeKubectl},
		{format: Compose, build: prefixed(container.Compose), envelope: &container.Source, judge: container.JudgeCompose},
		{format: Syslog, build: newSyslog, envelope: &syslog.Envelope, judge: syslog.Judge},
		{format: Timestamps, build: prefixed(container.Timestamp), envelope: &container.Timestamps, judge: container.JudgeTimestamp},
	}
}

// All lists the formats, and then the wrappers in the order in which to try them.
func All() (all []Format) {
	for i := range formats {
		all = append(all, formats[i].format)
	}
	return all
}

// LogFormats lists the access logs whose names will do for a LogFormat.
func LogFormats() []string { return logformat.Names() }

// entry returns the zero entry for an unknown format.
func (f Format) entry() *entry {
	for i := range formats {
		if formats[i].format == f {
			return &formats[i]
		}
	}
	return new(entry)
}

func fits(test func(line []byte) bool) func([]byte) (string, bool) {
	return func(line []byte) (string, bool) { return "", test(line) }
}
