package worker

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/pool"
)

// The laws say that one answer never becomes another, though it may become a refusal, through:
//
//  1. the order of the rows;
//  2. how the rows are cut into files, shards or saved results;
//  3. the other statistics in the query;
//  4. a field that the query does not name;
//  5. how many rows the head holds.
//
// And every line of input is accounted for.

// A lawRecord has the fields k and v, and one that no query names. No cell has a space.
type lawRecord struct{ k, v, other string }

// A lawFormat writes records in one format.
type lawFormat struct {
	header string // the lines above the records, with their newlines
	line   func(r lawRecord) string
	hints  reader.Options
	k, v   string // how a query names those fields, if not so
}

func delimited(delimiter string) lawFormat {
	return lawFormat{header: strings.Join([]string{"k", "v", "other"}, delimiter) + "\n", line: func(r lawRecord) string {
		cells := []string{r.k, r.v, r.other}
		for i, cell := range cells {
			if strings.Contains(cell, delimiter) {
				cells[i] = strconv.Quote(cell)
			}
		}
		return strings.Join(cells, delimiter)
	}}
}

var lawFormats = map[string]lawFormat{
	"csv":        delimited(","),
	"semicolons": delimited(";"),
	"tsv":        delimited("\t"),
	"1brc":       {line: func(r lawRecord) string { return r.k + ";" + r.v }, k: "key", v: "value"},
	"jsonl":      {line: func(r lawRecord) string { return fmt.Sprintf(`{"k":%q,"v":%q,"other":%q}`, r.k, r.v, r.other) }},
	"logfmt":     {line: func(r lawRecord) string { return fmt.Sprintf(`k=%s v=%q other=%q`, r.k, r.v, r.other) }},
	"access": {k: "user", v: "referer", line: func(r lawRecord) string {
		return fmt.Sprintf(`192.0.2.1 - %s [01/Mar/2026:08:00:00 +0000] "GET / HTTP/1.1" 200 5 %q %q`, r.k, r.v, r.other)
	}},
	"lines": {
		line: func(r lawRecord) string { return fmt.Sprintf("saw <%s> at [%s] and %s", r.k, r.v, r.other) },
		k:    `extract(_line,'<(.*)>')`, v: `extract(_line,'\[(.*)\]')`, hints: reader.Options{Format: "lines"},
	},
}

// lawCells are the kinds of cell that a run of rows may have.
var lawCells = [][]string{
	{"NA", "null", "N/A"}, {""}, {"7", "12", "2005"}, {"1.5", "22.75"}, {"1,5", "22,75"}, {"1.250", "48.137"}, {"1,250"}, {"1,234.5"},
	{"oops", "ZA"}, {"2026-03-01T08:00:00Z", "2026-03-02T09:30:00Z"},
}

// drawRecords makes runs of unlike cells, so that what a field holds shows late.
func drawRecords(t *rapid.T, random *rand.Rand) (records []lawRecord) {
	for _, cells := range rapid.SliceOfN(rapid.SampledFrom(lawCells), 1, 3).Draw(t, "runs") {
		for range rapid.SampledFrom([]int{1, 3, 20}).Draw(t, "rows") {
			records = append(records, lawRecord{[]string{"ann", "bob", "NA"}[random.IntN(3)], cells[random.IntN(len(cells))], "x"})
		}
	}
	return records
}

func (f lawFormat) text(records []lawRecord) string {
	var text strings.Builder
	text.WriteString(f.header)
	for _, r := range records {
		text.WriteString(f.line(r) + "\n")
	}
	return text.String()
}

func withOther(records []lawRecord, other string) []lawRecord {
	records = slices.Clone(records)
	for i := range records {
		records[i].other = other
	}
	return records
}

func (f lawFormat) job(t *rapid.T, dir string, q aggregate.Query, texts ...string) Job {
	job := Job{Query: q, Read: f.hints, Pool: &pool.Settings{Max: 1}}
	for _, text := range texts {
		file, err := os.CreateTemp(dir, "")
		if err != nil {
			t.Fatal(err)
		}
		_, err = file.WriteString(text)
		must(errors.Join(err, file.Close()))
		job.Inputs = append(job.Inputs, filepath.Clean(file.Name()))
	}
	return job
}

// firstStatistic shows the keys and the first statistic, or nothing of a refusal.
func firstStatistic(result *merge.Result, err error) (answer string) {
	if err != nil {
		return ""
	}
	for row := range result.Rows() {
		answer += fmt.Sprintln(row[0], row[1])
	}
	return answer + "."
}

func mergeJobs(t *rapid.T, jobs ...Job) (*merge.Result, error) {
	var parts [][]byte
	for _, job := range jobs {
		saved, _, err := Collect(t.Context(), job)
		if err != nil {
			return nil, err
		}
		parts = append(parts, marshal(saved))
	}
	return mergeShards(parts...)
}

func TestLaws(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		f := lawFormats[rapid.SampledFrom(slices.Sorted(maps.Keys(lawFormats))).Draw(t, "format")]
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		records, k, v := drawRecords(t, random), cmp.Or(f.k, "k"), cmp.Or(f.v, "v")
		statistic := rapid.SampledFrom([]string{"count(%s)", "distinct(%s)", "sum(%s)", "max(%s)", "count(%s is null)"})
		q := aggregate.Query{By: []string{k}, Stats: []string{fmt.Sprintf(statistic.Draw(t, "statistic"), v)}}
		if rapid.Bool().Draw(t, "filter") {
			q.Where = k + " != 'bob'"
		}
		wider := q
		wider.Stats = append(slices.Clone(q.Stats), fmt.Sprintf(statistic.Draw(t, "other statistic"), v)+" as other")

		run := func(job Job) string {
			result, _, err := Run(t.Context(), job)
			return firstStatistic(result, err)
		}
		shuffled, cut := slices.Clone(records), random.IntN(len(records)+1)
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		long := withOther(records, strings.Repeat("x", 8000)) // the head then holds eight rows
		reversed := slices.Clone(long)
		slices.Reverse(reversed)
		first, second := f.text(long[:cut]), f.text(long[cut:])
		piped, shards := f.job(t, dir, q), []Job{f.job(t, dir, q, f.text(long)), {}}
		piped.Inputs, piped.Read.Stdin = []string{"-"}, strings.NewReader(f.text(long))
		shards[1] = shards[0]
		shards[0].Shard, shards[1].Shard = Shard{Index: 1, Count: 2}, Shard{Index: 2, Count: 2}

		answers := map[string]string{
			"as drawn":          run(f.job(t, dir, q, f.text(records))),
			"1: shuffled":       run(f.job(t, dir, q, f.text(shuffled))),
			"1: reversed":       run(f.job(t, dir, q, f.text(reversed))),
			"2: joined":         run(f.job(t, dir, q, first+"\ufeff"+second)),
			"2: saved in two":   firstStatistic(mergeJobs(t, f.job(t, dir, q, first), f.job(t, dir, q, second))),
			"2: in shards":      firstStatistic(mergeJobs(t, shards...)),
			"3: with another":   run(f.job(t, dir, wider, f.text(long))),
			"4: beside commas":  run(f.job(t, dir, q, f.text(withOther(records, "2,5")))),
			"5: a shorter head": run(f.job(t, dir, q, f.text(long))),
			"5: through a pipe": run(piped),
			"2: in two files":   run(f.job(t, dir, q, first, second)),
		}
		if provesBothMarks(records) { // then each file keeps the mark that it proves, as an export from two countries needs
			delete(answers, "2: in two files")
			delete(answers, "2: saved in two")
		}
		maps.DeleteFunc(answers, func(_, answer string) bool { return answer == "" })
		if different := slices.Compact(slices.Sorted(maps.Values(answers))); len(different) > 1 {
			t.Fatalf("%+v of %v has several answers: %q", q, records, answers)
		}
	})
}

func provesBothMarks(records []lawRecord) bool {
	has := func(cells ...string) bool {
		return slices.ContainsFunc(records, func(r lawRecord) bool { return slices.Contains(cells, r.v) })
	}
	return has("1.5", "22.75", "1,234.5") && has("1,5", "22,75")
}

func TestOrdinaryInputIsNeverRefused(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(slices.Sorted(maps.Keys(lawFormats))).Draw(t, "format")
		f := lawFormats[name]
		late := rapid.SampledFrom([]string{"2.5", "2,5"}).Draw(t, "late")
		if strings.Contains(f.v, "(") { // only a field can prove a mark late
			late = "2.5"
		}
		records := slices.Concat(
			slices.Repeat([]lawRecord{{"ann", "1", "x"}}, 30),
			slices.Repeat([]lawRecord{{"ann", "NA", strings.Repeat("x", 8000)}}, rapid.IntRange(0, 12).Draw(t, "missing")),
			[]lawRecord{{"ann", late, "x"}})
		q := aggregate.Query{By: []string{cmp.Or(f.k, "k")}, Stats: []string{"sum(" + cmp.Or(f.v, "v") + ")"}}
		result, _, err := Run(t.Context(), f.job(t, dir, q, f.text(records)))
		if got := firstStatistic(result, err); got != "ann 32.5\n." {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestEveryLineIsAccountedFor(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		f := lawFormats[rapid.SampledFrom(slices.Sorted(maps.Keys(lawFormats))).Draw(t, "format")]
		good := f.line(lawRecord{"ann", "1", "x"}) + "\n"
		text, rows := f.header+strings.Repeat(good, 60), 60
		for _, line := range rapid.SliceOfN(rapid.SampledFrom([]string{
			good, good, "\n", " \r\n", f.header, "\ufeff" + good, good[:len(good)/2] + "\n", `"` + good, "some words\n", "\x00\x00" + good,
		}), 0, 20).Draw(t, "lines") {
			if text += line; line != f.header && strings.TrimSpace(line) != "" {
				rows++
			}
		}
		var rejects bytes.Buffer
		job := f.job(t, dir, aggregate.Query{Stats: []string{"count"}}, text)
		job.SkipBad, job.Rejects, job.RangeSize = true, &rejects, rapid.SampledFrom([]int64{0, 700}).Draw(t, "range")
		_, summary, err := Run(t.Context(), job)
		if got := summary.Rows; err != nil || got.Read != int64(rows) || got.Skipped != int64(bytes.Count(rejects.Bytes(), []byte("\n"))) {
			t.Fatalf("%q has %d rows: got %+v, %v, and the rejects %q", text[len(f.header)+60*len(good):], rows, got, err, &rejects)
		}
	})
}
