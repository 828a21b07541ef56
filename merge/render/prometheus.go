package render

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/merge/internal/chart"
	"github.com/rowfold/rowfold/merge/internal/places"
)

// prometheusBoard writes a gauge for each statistic. The samples have no timestamps, which
// node_exporter's textfile collector refuses. Nothing is written unless all of it can be,
// since Prometheus drops a whole scrape for one bad line.
func prometheusBoard(out *output, b Board, o Options) {
	owners := map[string]string{}
	all := make([]*gauges, len(b.Sections))
	for i, section := range b.Sections {
		g := &gauges{Section: section, appendRune: labelEscaper(o.Terminal)}
		if out.err = g.name(owners); out.err == nil {
			out.err = g.check()
		}
		if out.err != nil {
			if section.Name != "" {
				out.err = fmt.Errorf("query %s: %w", section.Name, out.err)
			}
			return
		}
		all[i] = g
	}
	for _, g := range all {
		for _, metric := range g.metrics {
			out.section(asText(func(_ Table, o Options) layout { return g.layout(metric, o) }), g.Section, o)
		}
	}
}

// gauges is one section as Prometheus sees it.
type gauges struct {
	Section
	labels, metrics []namedColumn
	appendRune      func([]byte, rune) []byte
}

type namedColumn struct {
	column int
	name   string
}

// name names the labels and metrics. owners says which column has each metric of the board.
func (g *gauges) name(owners map[string]string) error {
	prefix, query := "rowfold_", ""
	if g.Name != "" {
		word := prometheusWord(g.Name)
		if word == "" {
			return errors.New("a Prometheus name needs a letter from a to z or a digit: rename the query")
		}
		prefix, query = prefix+word+"_", " of query "+g.Name
	}
	labelOwners := map[string]string{}
	for i, column := range g.Table.Columns() {
		name := prometheusWord(column.Name)
		if name == "" {
			return fmt.Errorf("a Prometheus name needs a letter from a to z or a digit, and %q has none: name it with `as`", column.Name)
		}
		taken, list, owner := owners, &g.metrics, strconv.Quote(column.Name)
		if column.Key {
			taken, list, name = labelOwners, &g.labels, labelName(column.Name, name)
		} else {
			name, owner = prefix+name, owner+query
		}
		if other, clash := taken[name]; clash {
			return fmt.Errorf("%s and %s would both be %s in Prometheus: rename one with `as`", other, owner, name)
		}
		taken[name], *list = owner, append(*list, namedColumn{i, name})
	}
	return nil
}

// prometheusWord joins the letters and digits of text with underscores: p99.9(ms) is p99_9_ms.
func prometheusWord(text string) string {
	separates := func(r rune) bool { return r >= utf8.RuneSelf || r == ' ' || !isPlain(byte(r)) }
	return strings.Join(strings.FieldsFunc(text, separates), "_")
}

// labelName keeps the one underscore of such as _file, and puts one before a digit.
// Prometheus reserves the names that start with two.
func labelName(column, word string) string {
	if column[0] == '_' || word[0] <= '9' {
		return "_" + word
	}
	return word
}

// check refuses a value that is no sample, and two groups with the same labels.
func (g *gauges) check() error {
	var b buffer
	var total string
	groups := chart.Groups(g.Table)
	b.eachRow(g.Table, groups, g.Table.Len(), func(r row) {
		g.addLabels(&b, r)
		total = string(b.out)
	})

	seen := map[string]bool{}
	b.eachRow(g.Table, 0, g.Table.Len(), func(r row) {
		for _, metric := range g.metrics {
			if v := r.value(metric.column); v.Kind != aggregate.Missing && sampleOf(v).Kind == aggregate.Missing {
				b.err = fmt.Errorf("%q gives %.40q, and a Prometheus sample must be a time or a number that fits a float64: make it a key, or leave it out",
					g.Table.Columns()[metric.column].Name, v.String())
				return
			}
		}
		b.out = b.out[:0]
		g.addLabels(&b, r)
		// Different groups print differently, but for a missing key and an empty one, an escape and
		// its spelling, and the row of totals. Only those are kept, so memory does not grow with the rest.
		if bytes.Contains(b.out, []byte(`=""`)) || bytes.Contains(b.out, []byte(`\\`)) || string(b.out) == total {
			labels := string(b.out)
			if seen[labels] {
				b.err = fmt.Errorf("two groups would be the one Prometheus series %s: filter one out with --where, or tell them apart in --by", labels)
			}
			seen[labels] = true
		}
	})
	return b.err
}

// sampleOf returns a cell as Prometheus takes it, or a missing value if it cannot.
func sampleOf(v aggregate.Value) aggregate.Value {
	number := func(n decimal.Decimal) aggregate.Value { return aggregate.Value{Kind: aggregate.Number, Number: n} }
	switch {
	case v.Kind == aggregate.Time:
		return number(decimal.New(v.Time.Unix(), 0).Add(decimal.New(int64(v.Time.Nanosecond()), 9)))
	case math.IsInf(v.Float64(), 0):
	case places.IsNumeric(v):
		return v
	case v.Numeric:
		return number(v.Number)
	case v.Text == "true":
		return number(decimal.New(1, 0))
	case v.Text == "false":
		return number(decimal.New(0, 0))
	}
	return aggregate.Value{}
}

func (g *gauges) layout(metric namedColumn, o Options) layout {
	rule := machineRules(g.Table, o)[metric.column]
	// The collector wants one help text for a name in all its files, so this says no more than the name does.
	help := strings.ReplaceAll(Escape(g.Table.Columns()[metric.column].Name), `\`, `\\`)
	return layout{
		head: func(b *buffer) { b.add("# HELP " + metric.name + " " + help + "\n# TYPE " + metric.name + " gauge\n") },
		row: func(b *buffer, r row) {
			if r.isMissing(metric.column) {
				return
			}
			b.add(metric.name)
			g.addLabels(b, r)
			b.add(" ")
			b.out = rule.Append(b.out, sampleOf(r.value(metric.column)))
			b.add("\n")
		},
	}
}

func (g *gauges) addLabels(b *buffer, r row) {
	before := "{"
	for _, label := range g.labels {
		b.add(before)
		b.add(label.name)
		b.add(`="`)
		if text, isText := r.text(label.column); isText {
			b.addEscaped(text, `\\x`, g.appendRune)
		} else {
			b.out = r.append(b.out, label.column, places.Rule{})
		}
		b.add(`"`)
		before = ","
	}
	if len(g.labels) > 0 {
		b.add("}")
	}
}

// labelEscaper returns how to write a character of a label's value. The format has only three
// escapes, so on a terminal a control character is spelled out after an escaped backslash.
func labelEscaper(terminal bool) func([]byte, rune) []byte {
	return func(dst []byte, r rune) []byte {
		switch {
		case r == '"' || r == '\\':
			return append(dst, '\\', byte(r))
		case r == '\n':
			return append(dst, `\n`...)
		case terminal && isHidden(r):
			return appendVisible(append(dst, '\\'), r)
		}
		return utf8.AppendRune(dst, r)
	}
}
