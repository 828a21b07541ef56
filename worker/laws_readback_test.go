package worker

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/reader"
)

// awkwardText is made of all that a writer must quote or guard, and all that a reader might take for something else.
var awkwardText = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.SampledFrom([]string{
		"a", "b", "k", "n", "é", "1", "2.5", " ", ",", ";", "|", "\t", "\n", "\r\n", `"`, "'", "=", "+", "-", "@", "＝", "#", `\`,
		"\ufeff", "a=b", `{"a":1}`, "NA", "---", "sep=;", "2026-03-01 08:00:00,123 INFO ",
	})
	return strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(t, "pieces"), "")
})

func foldText(q aggregate.Query, text []byte, o reader.Options) (*merge.Result, error) {
	p, err := aggregate.FoldReader(q, "-", bytes.NewReader(text), o)
	if err != nil {
		return nil, err
	}
	return merge.Finish(p, merge.Options{})
}

func TestLawOfReadingBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The formats for people round numbers and show text escaped, so they get plainer values, and may be refused.
		format := rapid.SampledFrom([]render.Format{render.CSV, render.TSV, render.JSONL, render.Aligned, render.Markdown, render.JSON}).Draw(t, "format")
		isExact := format == render.CSV || format == render.TSV || format == render.JSONL
		key, number := awkwardText, rapid.SampledFrom([]string{"1", "-7", "0.5", "1.25", "1234567", "1e30", "null"})
		if !isExact {
			key, number = rapid.SampledFrom([]string{"ann", "bob", "New York", "é", "007"}), rapid.SampledFrom([]string{"1", "-7", "900", "1234567"})
		}
		var input bytes.Buffer
		for range rapid.IntRange(1, 8).Draw(t, "rows") {
			k, err := json.Marshal(key.Draw(t, "k"))
			must(err)
			j, err := json.Marshal("j" + key.Draw(t, "j"))
			must(err)
			fmt.Fprintf(&input, "{\"k\":%s,\"j\":%s,\"n\":%s}\n", k, j, number.Draw(t, "n"))
		}
		by := rapid.SampledFrom([][]string{{"k"}, {"k", "j"}, {"j", "k"}}).Draw(t, "keys")
		stats := rapid.IntRange(1, 2).Draw(t, "statistics") // without the count, every cell of a row may be missing
		q := aggregate.Query{By: by, Stats: []string{"sum(n) as n", "count as rows"}[:stats]}
		first, err := foldText(q, input.Bytes(), reader.Options{})
		must(err)
		var written bytes.Buffer
		_, err = render.Write(&written, first, render.Options{Format: format})
		must(err)

		q.Stats = []string{"sum(n)", "sum(rows)"}[:stats]
		again, err := foldText(q, written.Bytes(), reader.Options{SkipLast: new(0)}) // a last row with no key may hold a sum by chance
		if err != nil && isExact || err == nil && show(again) != show(first) {
			if err == nil {
				err = fmt.Errorf("it gives %q", show(again))
			}
			t.Fatalf("%q holds %q, but %v", &written, show(first), err)
		}
		// With no name to tell the header by, it has as many rows, or is refused.
		counted, err := foldText(aggregate.Query{Stats: []string{"count"}}, written.Bytes(), reader.Options{})
		if err == nil && show(counted) != fmt.Sprintf("[%d]\n", first.Len()) {
			t.Fatalf("%q has %d rows: got %s", &written, first.Len(), show(counted))
		}
	})
}
