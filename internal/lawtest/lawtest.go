// Package lawtest generates inputs in every format, for the property tests which hold that
// one answer never becomes another.
package lawtest

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/reader"
)

// A Record has the fields k and v, and one that no query names. No cell has a space.
type Record struct{ K, V, Other string }

// A Format writes records in one format.
type Format struct {
	Header string // the lines above the records, with their newlines
	Line   func(r Record) string
	Hints  reader.Options
	K, V   string // how a query names those fields, if not so
}

// Flags are its Hints, as a command takes them.
func (f Format) Flags() []string {
	switch {
	case f.Hints.Format != "":
		return []string{"--format", f.Hints.Format}
	case f.Hints.Pattern != "":
		return []string{"--pattern", f.Hints.Pattern}
	}
	return nil
}

func delimited(delimiter string) Format {
	return Format{Header: strings.Join([]string{"k", "v", "other"}, delimiter) + "\n", Line: func(r Record) string {
		cells := []string{r.K, r.V, r.Other}
		for i, cell := range cells {
			if strings.Contains(cell, delimiter) {
				cells[i] = strconv.Quote(cell)
			}
		}
		return strings.Join(cells, delimiter)
	}}
}

// Formats has a Format for each that rowfold reads, by name.
var Formats = map[string]Format{
	"csv":        delimited(","),
	"semicolons": delimited(";"),
	"tsv":        delimited("\t"),
	"1brc":       {Line: func(r Record) string { return r.K + ";" + r.V }, K: "key", V: "value"},
	"jsonl":      {Line: func(r Record) string { return fmt.Sprintf(`{"k":%q,"v":%q,"other":%q}`, r.K, r.V, r.Other) }},
	"logfmt":     {Line: func(r Record) string { return fmt.Sprintf(`k=%s v=%q other=%q`, r.K, r.V, r.Other) }},
	"access": {K: "user", V: "referer", Line: func(r Record) string {
		return fmt.Sprintf(`192.0.2.1 - %s [01/Mar/2026:08:00:00 +0000] "GET / HTTP/1.1" 200 5 %q %q`, r.K, r.V, r.Other)
	}},
	"lines": {
		Line: func(r Record) string { return fmt.Sprintf("saw <%s> at [%s] and %s", r.K, r.V, r.Other) },
		K:    `extract(_line,'<(.*)>')`, V: `extract(_line,'\[(.*)\]')`, Hints: reader.Options{Format: "lines"},
	},
}

// cellKinds are the kinds of cell that a run of rows may have.
var cellKinds = [][]string{
	{"NA", "null", "N/A"}, {""}, {"7", "12", "2005"}, {"1.5", "22.75"}, {"1,5", "22,75"}, {"1.250", "48.137"}, {"1,250"}, {"1,234.5"},
	{"oops", "ZA"}, {"2026-03-01T08:00:00Z", "2026-03-02T09:30:00Z"},
}

// DrawRecords makes runs of unlike cells, so that what a field holds shows late.
func DrawRecords(t *rapid.T, random *rand.Rand) (records []Record) {
	for _, cells := range rapid.SliceOfN(rapid.SampledFrom(cellKinds), 1, 3).Draw(t, "runs") {
		for range rapid.SampledFrom([]int{1, 3, 20}).Draw(t, "rows") {
			records = append(records, Record{K: []string{"ann", "bob", "NA"}[random.IntN(3)], V: cells[random.IntN(len(cells))], Other: "x"})
		}
	}
	return records
}

// Text writes a whole input.
func (f Format) Text(records []Record) string {
	var text strings.Builder
	text.WriteString(f.Header)
	for _, r := range records {
		text.WriteString(f.Line(r) + "\n")
	}
	return text.String()
}

func init() {
	const stamp = "2026-03-01T08:00:00.123456789Z"
	wrapped := func(prefix, inner string) Format {
		f := Formats[inner]
		f.Line = func(r Record) string { return prefix + Formats[inner].Line(r) }
		return f
	}
	printed := func(format string) func(Record) string {
		return func(r Record) string { return fmt.Sprintf(format, r.K, r.V, r.Other) }
	}
	dashed := func(format string) func(Record) string {
		return func(r Record) string { return fmt.Sprintf(format, r.K, cmp.Or(r.V, "-"), r.Other) }
	}
	maps.Copy(Formats, map[string]Format{
		"cri":     wrapped(stamp+" stdout F ", "jsonl"),
		"compose": wrapped("web-1  | ", "jsonl"),
		"kubectl": wrapped("[pod/web/app] ", "logfmt"),
		"relayed": wrapped("Mar  1 08:00:00 web nginx: ", "access"),
		"docker": {Line: func(r Record) string {
			return fmt.Sprintf(`{"log":%q,"stream":"stdout","time":%q}`, Formats["jsonl"].Line(r)+"\n", stamp)
		}},
		"syslog":     {Line: dashed("<14>1 " + stamp + " %s app 7 %s - said %s"), K: "host", V: "msgid"},
		"pattern":    {Line: printed("saw <%s> at [%s] and %s"), Hints: reader.Options{Pattern: `<(?P<k>.*)> at \[(?P<v>.*)\]`}},
		"w3c":        {Header: "#Version: 1.0\n#Fields: k v other\n", Line: dashed("%s %s %s")},
		"zeek":       {Header: "#separator \\x09\n#fields\tk\tv\tother\n", Line: dashed("%s\t%s\t%s")},
		"columns":    {Header: "k     v                      other\n", Line: printed("%-5s %-22s %s")},
		"ltsv":       {Line: printed("k:%s\tv:%s\tother:%s")},
		"prometheus": {Line: printed(`hits{k=%q,v=%q,other=%q} 1`)},
		"influx":     {Line: printed(`hits,k=%s v=%q,other=%q 1772352000000000000`)},
		"envoy":      {Line: dashed(`[2026-03-01T08:00:00.1Z] "GET / HTTP/2" 200 %s 0 5 1 1 "-" %q %q "h" "-"`), K: "response_flags", V: "agent"},
	})
}

// DrawFormat picks one of the formats.
func DrawFormat(t *rapid.T) Format {
	return Formats[rapid.SampledFrom(slices.Sorted(maps.Keys(Formats))).Draw(t, "format")]
}

// DrawCase makes an input and a query of it. The input may be longer than a head, and may end with a total.
func DrawCase(t *rapid.T) (f Format, text string, q aggregate.Query) {
	f = DrawFormat(t)
	records := DrawRecords(t, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
	if label := rapid.SampledFrom([]string{"bob", "bob", "bob", "Total", ""}).Draw(t, "label"); label != "" || f.Header == Formats["csv"].Header {
		sum := 0
		for _, r := range records {
			n, _ := strconv.Atoi(r.V) // any other cell adds nothing
			sum += n
		}
		records = append(records, Record{K: label, V: strconv.Itoa(sum)})
	}
	if rapid.Bool().Draw(t, "long") {
		for i := range records[:len(records)-1] {
			records[i].Other = strings.Repeat("x", 8000)
		}
	}
	statistic := rapid.SampledFrom([]string{"count(%s)", "sum(%s)", "max(%s)", "first(%s)+0", "last(%s)", "mode(%s)+0"}).Draw(t, "statistic")
	return f, f.Text(records), aggregate.Query{By: []string{cmp.Or(f.K, "k")}, Stats: []string{fmt.Sprintf(statistic, cmp.Or(f.V, "v"))}}
}
