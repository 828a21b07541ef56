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
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/lawtest"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/worker/pool"
)

// The laws say that one answer never becomes another, though it may become a refusal, through:
//
//  1. the order of the rows;
//  2. how the rows are cut into files, shards or saved results;
//  3. the other statistics in the query;
//  4. a field that the query does not name;
//  5. how many rows the head holds;
//  6. the entry point (entry_test.go, and the laws_test.go of each command);
//  7. being written by rowfold and read back (laws_readback_test.go).
//
// And every line of input is accounted for.

func withOther(records []lawtest.Record, other string) []lawtest.Record {
	records = slices.Clone(records)
	for i := range records {
		records[i].Other = other
	}
	return records
}

func lawJob(t *rapid.T, f lawtest.Format, dir string, q aggregate.Query, texts ...string) Job {
	job := Job{Query: q, Read: f.Hints, Pool: &pool.Settings{Max: 1}}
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
		f := lawtest.DrawFormat(t)
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		records, k, v := lawtest.DrawRecords(t, random), cmp.Or(f.K, "k"), cmp.Or(f.V, "v")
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
		first, second := f.Text(long[:cut]), f.Text(long[cut:])
		piped, shards := lawJob(t, f, dir, q), []Job{lawJob(t, f, dir, q, f.Text(long)), {}}
		piped.Inputs, piped.Read.Stdin = []string{"-"}, strings.NewReader(f.Text(long))
		shards[1] = shards[0]
		shards[0].Shard, shards[1].Shard = Shard{Index: 1, Count: 2}, Shard{Index: 2, Count: 2}

		answers := map[string]string{
			"as drawn":          run(lawJob(t, f, dir, q, f.Text(records))),
			"1: shuffled":       run(lawJob(t, f, dir, q, f.Text(shuffled))),
			"1: reversed":       run(lawJob(t, f, dir, q, f.Text(reversed))),
			"2: joined":         run(lawJob(t, f, dir, q, first+"\ufeff"+second)),
			"2: saved in two":   firstStatistic(mergeJobs(t, lawJob(t, f, dir, q, first), lawJob(t, f, dir, q, second))),
			"2: in shards":      firstStatistic(mergeJobs(t, shards...)),
			"3: with another":   run(lawJob(t, f, dir, wider, f.Text(long))),
			"4: beside commas":  run(lawJob(t, f, dir, q, f.Text(withOther(records, "2,5")))),
			"5: a shorter head": run(lawJob(t, f, dir, q, f.Text(long))),
			"5: through a pipe": run(piped),
			"2: in two files":   run(lawJob(t, f, dir, q, first, second)),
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

// TestLawOfTheHead puts, anywhere in a table, a row that casts doubt on the others. However many rows the
// head holds, the table is refused, and --skip-last 0 with --decimal-point reads it as it stands.
func TestLawOfTheHead(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		f := lawtest.Formats[rapid.SampledFrom([]string{"csv", "semicolons", "tsv"}).Draw(t, "format")]
		other := strings.Repeat("x", rapid.SampledFrom([]int{1, 500, 8000}).Draw(t, "padding"))
		var records []lawtest.Record
		group := func(key string, least int) (sum int) {
			for range rapid.IntRange(least, 150).Draw(t, "rows") {
				n := 101 + 6*len(records)%47
				records, sum = append(records, lawtest.Record{K: key, V: fmt.Sprint(n), Other: other}), sum+n
			}
			return sum
		}
		group("North", 0)
		sum, flag := fmt.Sprint(group("East", 3)), "--skip-last"
		switch label := rapid.SampledFrom([]string{"East Total", "Total East", "Subtotal", "TOTAL", "", "a comma"}).Draw(t, "doubt"); label {
		case "a comma":
			records, flag = append(records, lawtest.Record{K: "East", V: "7", Other: "2,50"}), "--decimal-comma"
			records[rapid.IntRange(0, len(records)-1).Draw(t, "thousand")].V = "1.250"
		default:
			records = append(records, lawtest.Record{K: label, V: sum})
		}
		group("West", 0)

		text := f.Text(records)
		job := lawJob(t, f, dir, aggregate.Query{Stats: []string{"count,sum(v)"}}, text)
		job.RangeSize = rapid.SampledFrom([]int64{0, 20 << 10}).Draw(t, "range")
		piped := job
		piped.Inputs, piped.Read.Stdin = []string{"-"}, strings.NewReader(text)
		for _, job := range []Job{job, piped} {
			if result, _, err := Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), flag) {
				t.Fatalf("%v: got %q, %v; want %s", job.Inputs, firstStatistic(result, err), err, flag)
			}
		}
		job.Read.SkipLast, job.Read.Mark = new(0), '.'
		if result, _, err := Run(t.Context(), job); !strings.HasPrefix(firstStatistic(result, err), fmt.Sprint(len(records), " ")) {
			t.Fatalf("of %d rows: got %q, %v", len(records), firstStatistic(result, err), err)
		}
	})
}

func provesBothMarks(records []lawtest.Record) bool {
	has := func(cells ...string) bool {
		return slices.ContainsFunc(records, func(r lawtest.Record) bool { return slices.Contains(cells, r.V) })
	}
	return has("1.5", "22.75", "1,234.5") && has("1,5", "22,75")
}

func TestOrdinaryInputIsNeverRefused(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(slices.Sorted(maps.Keys(lawtest.Formats))).Draw(t, "format")
		f := lawtest.Formats[name]
		late := rapid.SampledFrom([]string{"2.5", "2,5"}).Draw(t, "late")
		if strings.Contains(f.V, "(") { // only a field can prove a mark late
			late = "2.5"
		}
		records := slices.Concat(
			slices.Repeat([]lawtest.Record{{K: "ann", V: "1", Other: "x"}}, 30),
			slices.Repeat([]lawtest.Record{{K: "ann", V: "NA", Other: strings.Repeat("x", 8000)}}, rapid.IntRange(0, 12).Draw(t, "missing")),
			[]lawtest.Record{{K: "ann", V: late, Other: "x"}})
		q := aggregate.Query{By: []string{cmp.Or(f.K, "k")}, Stats: []string{"sum(" + cmp.Or(f.V, "v") + ")"}}
		result, _, err := Run(t.Context(), lawJob(t, f, dir, q, f.Text(records)))
		if got := firstStatistic(result, err); got != "ann 32.5\n." {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestEveryLineIsAccountedFor(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		f := lawtest.DrawFormat(t)
		good := f.Line(lawtest.Record{K: "ann", V: "1", Other: "x"}) + "\n"
		text, rows := f.Header+strings.Repeat(good, 60), 60
		for _, line := range rapid.SliceOfN(rapid.SampledFrom([]string{
			good, good, "\n", " \r\n", f.Header, "\ufeff" + good, good[:len(good)/2] + "\n", `"` + good, "some words\n", "\x00\x00" + good,
		}), 0, 20).Draw(t, "lines") {
			if text += line; line != f.Header && strings.TrimSpace(line) != "" {
				rows++
			}
		}
		var rejects bytes.Buffer
		job := lawJob(t, f, dir, aggregate.Query{Stats: []string{"count"}}, text)
		job.SkipBad, job.Rejects, job.RangeSize = true, &rejects, rapid.SampledFrom([]int64{0, 700}).Draw(t, "range")
		_, summary, err := Run(t.Context(), job)
		for _, warning := range summary.Warnings {
			var passed int
			_, count, _ := strings.Cut(warning, "passed over ")
			_, _ = fmt.Sscan(count, &passed) // any other warning leaves it zero
			rows -= passed
		}
		if got := summary.Rows; err != nil || got.Read != int64(rows) || got.Skipped != int64(bytes.Count(rejects.Bytes(), []byte("\n"))) {
			t.Fatalf("%q has %d rows: got %+v, %v, and the rejects %q", text[len(f.Header)+60*len(good):], rows, got, err, &rejects)
		}
	})
}
