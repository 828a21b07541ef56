package worker

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/merge/render"
)

func TestARowOfTotalsIsRefused(t *testing.T) {
	above := header + rows(0, 9000)
	eachSource(t, above+"Grand Total,40495500,\n,,\n", func(t *testing.T, newJob func() Job) {
		job := newJob()
		job.SkipBad = true
		_, _, err := try(t, job)
		expectBadRow(t, err, job.Inputs[0], nextLine(above))

		job = newJob()
		job.Read.SkipLast = new(1)
		expect(t, job, answer(9000))

		job = newJob()
		job.Read.SkipLast = new(0)
		expect(t, job, "[Grand Total 1 40495500]\n"+answer(9000))
	})
}

func TestATotalInJSONLinesIsRefused(t *testing.T) {
	above := strings.Repeat(`{"k":"a","n":1}`+"\n", 9000)
	eachSource(t, above+`{"k":"Total","n":9000}`+"\n", func(t *testing.T, newJob func() Job) {
		sum := func(where string, skip *int) Job {
			job := newJob()
			job.Query, job.Read.SkipLast = aggregate.Query{Stats: []string{"sum(n)"}, Where: where}, skip
			return job
		}
		job := sum("", nil)
		_, _, err := try(t, job)
		expectBadRow(t, err, job.Inputs[0], nextLine(above))
		expect(t, sum("", new(1)), "[9000]\n")
		expect(t, sum("", new(0)), "[18000]\n")
		expect(t, sum("k != 'Total'", nil), "[9000]\n")
	})
}

func TestAKeyMayBeCalledTotal(t *testing.T) {
	text := header + rows(0, 9000) + "Total,1,\n" + rows(9000, 18000) + "Total,2,\n"
	expect(t, newJob(files(t, text)...), "[Total 2 3]\n"+answer(18000))
}

func TestASubtotalInATableTooLargeToAddUp(t *testing.T) {
	row := func(key string, n int) string { return strings.Repeat(key+",1,"+strings.Repeat("x", 1000)+"\n", n) }
	above := "k,n,note\n" + row("East", 500)
	eachSource(t, above+"East Total,500,\n"+row("West", 17000), func(t *testing.T, newJob func() Job) {
		job := newJob()
		job.Query, job.RangeSize = aggregate.Query{Stats: []string{"sum(n)"}}, 256<<10
		_, _, err := try(t, job)
		expectBadRow(t, err, job.Inputs[0], nextLine(above))
	})
}

func TestTotalsAnywhereInATableTooLargeToAddUp(t *testing.T) {
	const n = 6000
	note := strings.Repeat("x", 1000)
	block := func(from, to int, cells ...string) string {
		var text strings.Builder
		for i := from; i < to; i++ {
			for _, c := range cells {
				fmt.Fprintf(&text, "y%d,%s,%s\n", i/200, c, note)
			}
		}
		return text.String()
	}
	men, women, total := block(0, n, "Men,13"), block(0, n, "Women,24"), block(0, n, "Total,37")
	const refused = ""
	for name, c := range map[string]struct {
		rows    string
		answers map[string]string // by filter
	}{
		"last": {men + women + total, map[string]string{
			"": refused, "year = 'y3'": refused, "sex != 'Total'": "[222000]\n", "sex = 'Total'": "[222000]\n", "sex = 'Men' and year = 'y3'": "[2600]\n",
			"year = 'y3' and sex not in ('Total')": "[7400]\n", "year = 'y3' and sex != 'Men'": refused,
		}},
		"between":        {men + total + women, map[string]string{"": refused}},
		"first":          {total + men + women, map[string]string{"": refused}},
		"late subtotals": {block(0, n, "Men,13", "Women,24") + block(n, n+2000, "Men,13", "Women,24", "Total,37"), map[string]string{"": refused}},
		"a filter that changes": {block(0, n, "Men,13", "Women,24", "Total,37"), map[string]string{
			"sex = 'Men' or year in ('y28', 'y29')": refused, "sex = 'Men' and year = 'y0'": "[2600]\n",
		}},
		"a brand": {men + women + block(0, n, "Total,20"), map[string]string{"": "[342000]\n"}},
	} {
		text := "year,sex,n,note\n" + c.rows
		file, lines := files(t, text), strings.Split(text, "\n")
		for where, want := range c.answers {
			for _, inputs := range [][]string{file, {"-"}} {
				job := newJob(inputs...)
				job.Query, job.RangeSize, job.Read.Stdin = aggregate.Query{Stats: []string{"sum(n)"}, Where: where}, 250_000, strings.NewReader(text)
				got, _, err := try(t, job)
				if bad, ok := errors.AsType[*aggregate.RowError](err); ok && want == refused && strings.Contains(lines[bad.Line-1], "Total") && strings.HasPrefix(text[bad.Offset:], lines[bad.Line-1]) {
					continue
				}
				if err != nil || got != want {
					t.Errorf("%s, where %q, of %s: got %q, %v; want %q", name, where, inputs, got, err, want)
				}
			}
		}
	}
}

func TestSkipLinesAndRows(t *testing.T) {
	const preamble = 30000 // longer than a head
	text := strings.Repeat("a preamble\n", preamble) + header + rows(0, 9000) + "\n(9000 rows)\n"
	skipping := func(job Job) Job {
		job.Read.SkipLines, job.Read.SkipLast = preamble, new(1001)
		return job
	}
	eachSource(t, text, func(t *testing.T, newJob func() Job) { expect(t, skipping(newJob()), answer(8000)) })
	if got, _, err := inShards(t, skipping(newJob(files(t, text)...)), 40); err != nil || got != answer(8000) {
		t.Errorf("in shards: got %v and\n%s", err, got)
	}
}

func TestLateRowsCorrectTheReading(t *testing.T) {
	for _, c := range []struct{ early, late, stat, want, flag string }{
		{"a;1\n", "a;2,5\n", "max(v)", "[2.5]\n", "--decimal-comma"},
		{"a;1\n", "\"a\";1\n", "count", "[a 30001]\n", "--format csv"},
		{"a;NA\na;5\n", "a;ZA\n", "distinct(v)", "[3]\n", "--null NA"},
		{"a;NA\n", "a;2026-03-01\n", "max(v)", "[2026-03-01T00:00:00Z]\n", "time(v)"},
		{"a;1\n", "\ufeffa;1\n", "count", "[a 30001]\n", "byte order mark"},
	} {
		text := "k;v\n" + strings.Repeat(c.early, 30000) + c.late
		job := newJob(files(t, text)...)
		if job.Query = (aggregate.Query{Stats: []string{c.stat}}); c.stat == "count" {
			job.Query.By = []string{"k"}
		}
		expect(t, job, c.want)

		job.Inputs, job.Read.Stdin = []string{"-"}, strings.NewReader(text) // which cannot be read again
		if _, _, err := try(t, job); err == nil || !strings.Contains(err.Error(), c.flag) {
			t.Errorf("%s through a pipe: got %v, want %s", c.stat, err, c.flag)
		}
	}
}

func TestAnOpenQuoteFarFromTheEndCostsOneLine(t *testing.T) {
	if testing.Short() {
		t.Skip("its input is over the limit on a record")
	}
	const after = batch.MaxRecord/4 + 1000
	job := newJob(files(t, "k,v\na,1\na,\"1\n"+strings.Repeat("a,1\n", after))...)
	job.Query, job.SkipBad, job.RangeSize = aggregate.Query{Stats: []string{"count"}}, true, 0
	if summary := expect(t, job, fmt.Sprintf("[%d]\n", after+1)); summary.Rows.Skipped != 1 {
		t.Errorf("skipped %d rows", summary.Rows.Skipped)
	}
}

func TestDoubtsThatNoRowSettlesAreRefused(t *testing.T) {
	many := func(row string) string { return strings.Repeat(row, 20000) }
	for _, c := range []struct {
		stat, flag string
		texts      []string
	}{
		{"sum(v)", "--decimal-comma", []string{"k;v;w\n" + many("a;1.250;3\n") + "b;2.000;1,5\n"}},
		{"sum(v)", "--decimal-point", []string{"k,v\na,1.250\n", "k;v\na;1,5\n"}},
		{"sum(v)", "--decimal-point", []string{"k,v\n" + many("a,\"1,250\"\n") + "b,1.5\n"}},
		{"sum(replace(v,' EUR',''))", "--decimal-comma", []string{"k;w;v\na;1,5 %;1.200 EUR\n"}},
		{"sum(v)", "--skip-last 2", []string{"k,v\na,1\nb,2\nTotal,3\nSource: a survey\n"}},
		{"sum(v)", "--skip-last 1", []string{"id,k,v\n1,a,1\n2,b,2\n3,All,3\n"}},
		{"sum(v)", "one by one", []string{"k,v\na,1\nTotal,1\nk,v\nb,2\nTotal,2\n"}},
		{"sum(v)", "another header", []string{"k,v,w\na,1,5\nk,secs,kb\na,30,6\n"}},
	} {
		job := newJob(files(t, c.texts...)...)
		job.Query, job.SkipBad = aggregate.Query{Stats: []string{c.stat}}, true
		if got, _, err := try(t, job); err == nil || !strings.Contains(err.Error(), c.flag) {
			t.Errorf("%s of %.40q: got %q, %v; want %s", c.stat, c.texts, got, err, c.flag)
		}
	}
}

func TestPickedNumbersReadBackFromCSV(t *testing.T) {
	for _, c := range []struct {
		texts []string
		want  string
	}{
		{[]string{"k;v\na;2,5\na;1.250\na;1.250\nb;-3.000\n"}, "a,1250,1250\nb,-3000,-3000\n"},
		{[]string{"k;v\na;2,5\nb;1,250\nc;1.250\n"}, "a,\"2,5\",\"2,5\"\nb,\"1,250\",\"1,250\"\nc,1250,1250\n"},
		{[]string{"k,v\na,1.250\nb,\"1,250\"\nc,1.5\n"}, "a,1.250,1.250\nb,1250,1250\nc,1.5,1.5\n"},
		{[]string{"k;v\na;2,5\nb;1,125\n", "k,v\nc,1.5\n"}, "a,2.5,2.5\nb,1.125,1.125\nc,1.5,1.5\n"},
	} {
		job := newJob(files(t, c.texts...)...)
		job.Query = aggregate.Query{By: []string{"k"}, Stats: []string{"last(v),mode(v)"}}
		result, _, err := Run(t.Context(), job)
		must(err)
		var got strings.Builder
		_, err = render.Write(&got, result, render.Options{Format: render.CSV})
		if want := "k,last(v),mode(v)\n" + c.want; err != nil || got.String() != want {
			t.Errorf("%q: got %q, %v; want %q", c.texts, got.String(), err, want)
		}
	}
}

func TestTextKeepsTheMarkOfItsField(t *testing.T) {
	job := newJob(files(t, "sep=;\nk;v\na;1,5\nsep=;\nk;v\nb;2.500\n")...)
	job.Query = aggregate.Query{Stats: []string{"count,sum(trim(v))"}}
	expect(t, job, "[2 2501.5]\n")
}
