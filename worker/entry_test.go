package worker

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/lawtest"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
)

// entryPoints are the ways to run a query on one file.
var entryPoints = map[string]func(q aggregate.Query, name string, text []byte, o reader.Options) (*aggregate.Partial, error){
	"Fold": func(q aggregate.Query, name string, text []byte, o reader.Options) (*aggregate.Partial, error) {
		if o.Format != "" || o.Pattern != "" {
			return nil, errors.New("it takes no options")
		}
		return aggregate.Fold(q, name, text)
	},
	"FoldReader": func(q aggregate.Query, name string, text []byte, o reader.Options) (*aggregate.Partial, error) {
		return aggregate.FoldReader(q, name, bytes.NewReader(text), o)
	},
	"ranges": foldRanges,
	"Collect": func(q aggregate.Query, name string, _ []byte, o reader.Options) (*aggregate.Partial, error) {
		p, _, err := Collect(context.Background(), Job{Inputs: []string{name}, Query: q, Read: o, RangeSize: 4 << 10})
		return p, err
	},
	"Resume": func(q aggregate.Query, name string, _ []byte, o reader.Options) (*aggregate.Partial, error) {
		p, _, err := Resume(context.Background(), Job{Inputs: []string{name}, Query: q, Read: o}, Live{})
		return p, err
	},
}

// foldRanges uses the stages one by one, and merges the ranges backwards.
func foldRanges(q aggregate.Query, name string, _ []byte, o reader.Options) (*aggregate.Partial, error) {
	in, err := reader.Open(name, o)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	plan, err := aggregate.Compile(q, in)
	if err != nil {
		return nil, err
	}
	folder, err := plan.NewFolder(in)
	if err != nil {
		return nil, err
	}
	var parts []*aggregate.Partial
	for r, err := range in.Ranges(40) {
		if err != nil {
			return nil, err
		}
		part, err := folder.Fold(r)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	var merger merge.Merger
	for _, part := range slices.Backward(parts) {
		must(merger.Add(part))
	}
	return merger.Partial()
}

func TestEveryEntryPointGivesOneAnswer(t *testing.T) {
	const plain, sums = "host,ms\na,1\nb,2\na,3\n", "[a 2 4]\n[b 1 2]\n"
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(plain))
	must(errors.Join(err, w.Close()))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	must(err)
	byHost := aggregate.Query{By: []string{"host"}, Stats: []string{"count,sum(ms)"}}
	const w3c = "#Version: 1.0\n#Fields: host ms\na 1\na 1\na 1\n#Fields: ms host\n2 b\n2 b\n2 b\n2 b\n2 b\n2 b\n2 b\n2 b\n2 b\n2 b\n2 b\n2 b\n"

	for name, c := range map[string]struct {
		text  string
		query aggregate.Query
		want  string // rows, or how the error goes on after the file's name
	}{
		"carriage returns":    {strings.ReplaceAll(plain, "\n", "\r"), byHost, sums},
		"no rows":             {"host,ms\n", aggregate.Query{Stats: []string{"count,sum(ms)"}}, "[0 ]\n"},
		"UTF-16":              {wide, byHost, sums},
		"gzip":                {packed.String(), byHost, sums},
		"quoted newlines":     {header + rows(0, 300), countAndSum, answer(300)},
		"first and last":      {header + rows(0, 300), aggregate.Query{Stats: []string{"first(n),last(n)"}}, "[0 299]\n"},
		"changed columns":     {w3c, byHost, "[a 3 3]\n[b 12 24]\n"},
		"a bad row":           {plain + strings.Repeat("c,1\n", 30) + "c,x\n", byHost, ":35: "},
		"a row of totals":     {plain + "Total,6\n", byHost, ":5: this last row"},
		"a sum past the head": {"host,ms\n" + strings.Repeat("a,1\n", 30000) + ",30000\n", byHost, ":30002: this last row"},
		"absent":              {plain, aggregate.Query{Stats: []string{"count(size)"}}, ": no record has the field size"},
		"allowed absent":      {plain, aggregate.Query{Stats: []string{"count,count(size)"}, AllowAbsent: true}, "[3 0]\n"},
	} {
		file := files(t, c.text)[0]
		for entry, run := range entryPoints {
			p, err := run(c.query, file, []byte(c.text), reader.Options{})
			var result *merge.Result
			if err == nil {
				result, err = merge.Finish(p, merge.Options{})
			}
			if err != nil && !strings.HasPrefix(err.Error(), file+c.want) {
				t.Errorf("%s, by %s: got %v, want %q", name, entry, err, c.want)
			} else if err == nil && show(result) != c.want {
				t.Errorf("%s, by %s: got %q, want %q", name, entry, show(result), c.want)
			}
		}
	}
}

func TestLawOfEntryPoints(t *testing.T) {
	dir := t.TempDir()
	finish := func(p *aggregate.Partial, err error) string {
		if err != nil {
			return ""
		}
		return firstStatistic(merge.Finish(p, merge.Options{}))
	}
	rapid.Check(t, func(t *rapid.T) {
		f, text, q := lawtest.DrawCase(t)
		job := lawJob(t, f, dir, q, text)
		result, _, err := Run(t.Context(), job)
		want := firstStatistic(result, err)
		answers := map[string]string{"Run": want}
		for entry, run := range entryPoints {
			answers[entry] = finish(run(q, job.Inputs[0], []byte(text), f.Hints))
		}
		for _, entry := range []string{"Collect", "FoldReader"} {
			if got := answers[entry]; got != want && (entry == "Collect" || want == "") {
				t.Fatalf("%+v: Run gives %q, %v, and %s %q", q, want, err, entry, got)
			}
		}

		// The file grows between two runs that keep their state.
		cut := strings.LastIndexByte(text[:rapid.IntRange(len(f.Header), len(text)).Draw(t, "cut")], '\n') + 1
		must(os.WriteFile(job.Inputs[0], []byte(text[:cut]), 0o600))
		if earlier, _, err := Resume(t.Context(), job, Live{}); err == nil {
			must(os.WriteFile(job.Inputs[0], []byte(text), 0o600))
			later, _, err := Resume(t.Context(), job, Live{From: earlier})
			answers["Resume twice"] = finish(later, err)
		}
		maps.DeleteFunc(answers, func(_, answer string) bool { return answer == "" })
		if len(slices.Compact(slices.Sorted(maps.Values(answers)))) > 1 {
			t.Fatalf("%q of %q, cut at %d, has several answers: %q", q.Stats, text, cut, answers)
		}
	})
}
