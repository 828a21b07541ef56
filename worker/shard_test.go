package worker

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/worker/pool"
)

func saveShard(t *testing.T, job Job, shard Shard) ([]byte, error) {
	defer watchLeaks(t)()
	job.Shard, job.Pool = shard, &pool.Settings{Max: 1}
	saved, _, err := Collect(t.Context(), job)
	if err != nil {
		return nil, err
	}
	return marshal(saved), nil
}

func marshal(p *aggregate.Partial) []byte {
	var file bytes.Buffer
	_, err := p.WriteTo(&file)
	must(err)
	return file.Bytes()
}

func unite(parts ...[]byte) (*aggregate.Partial, error) {
	var m merge.Merger
	for _, part := range slices.Backward(parts) {
		if err := m.Read("part", bytes.NewReader(part)); err != nil {
			return nil, err
		}
	}
	return m.Partial()
}

func mergeShards(parts ...[]byte) (*merge.Result, error) {
	total, err := unite(parts...)
	if err != nil {
		return nil, err
	}
	return merge.Finish(total, merge.Options{})
}

// inShards does what a scheduler would, and counts the shards that it had to redo.
func inShards(t *testing.T, job Job, count int) (output string, redone int, err error) {
	parts := make([][]byte, count)
	for i := range parts {
		if parts[i], err = saveShard(t, job, Shard{Index: i + 1, Count: count}); err != nil {
			return "", 0, err
		}
	}
	for ; redone < count; redone++ {
		result, err := mergeShards(parts...)
		if err == nil {
			return show(result), redone, nil
		}
		redo, ok := errors.AsType[*saved.RedoError](err)
		if !ok {
			return "", redone, err
		}
		if parts[redo.Shard.Index-1], err = saveShard(t, job, Shard{Index: redo.Shard.Index, Count: count, Start: redo.Start}); err != nil {
			return "", redone, err
		}
	}
	return "", redone, errors.New("redoing never ends")
}

func TestShardsMergeToTheSingleRun(t *testing.T) {
	for name, c := range map[string]struct {
		texts  []string
		rows   int
		counts []int
	}{
		"mixed": {[]string{
			"", header + rows(0, 900), gzipped(header + rows(900, 3000)), header, "",
			header + strings.TrimSpace(rows(3000, 3500)), gzipped(""), zstandard(header + rows(3500, 4000)), "",
		}, 4000, []int{1, 2, 3, 5, 16}},
		"more shards than bytes": {[]string{"key,n\nk00,0\n", "", "n,key\n1,k01"}, 2, []int{23, 30}},
		"nothing":                {[]string{"", ""}, 0, []int{1, 3}},
	} {
		job := newJob(files(t, c.texts...)...)
		for _, count := range c.counts {
			if got, _, err := inShards(t, job, count); err != nil || got != answer(c.rows) {
				t.Errorf("%s in %d: got %v and\n%s", name, count, err, got)
			}
		}
	}
}

func TestShardsThatStartInQuotes(t *testing.T) {
	for _, c := range []struct {
		line    string
		skipBad bool
	}{{"k00,1000000,decoy\n", false}, {poison, false}, {poison, true}} {
		job := newJob(files(t, gzipped(header+rows(0, 100)), header+rows(100, 500)+decoy(500, c.line)+rows(501, 900)+decoy(900, c.line))...)
		job.SkipBad, job.RangeSize = c.skipBad, 64<<10
		for _, count := range []int{3, 7} {
			if got, redone, err := inShards(t, job, count); err != nil || got != answer(901) || redone == 0 {
				t.Errorf("%+v in %d: got %v after %d redone, and\n%s", c, count, err, redone, got)
			}
		}
	}
}

func TestShardsReportATrueBadRow(t *testing.T) {
	for name, good := range map[string]string{
		"at once":     header + strings.Repeat("k00,1,plain\n", 900),
		"held":        header + rows(0, 900),
		"after decoy": header + rows(0, 500) + decoy(500, poison) + rows(501, 900),
	} {
		t.Run(name, func(t *testing.T) {
			job := newJob(files(t, header+rows(0, 9), good+poison+rows(0, 9))...)
			_, _, err := inShards(t, job, 3)
			expectBadRow(t, err, job.Inputs[1], nextLine(good))

			job.Shard = Shard{Index: 3, Count: 3}
			if _, _, err := try(t, job); !errors.As(err, new(*aggregate.RowError)) {
				t.Errorf("run alone, the shard gave %v", err)
			}
		})
	}
}

func TestShardsAreJudgedTogetherOnFields(t *testing.T) {
	job := newJob(files(t, strings.Repeat(`{"key":"k"}`+"\n", 900)+`{"rare":5}`)...)
	job.Query = aggregate.Query{Stats: []string{"sum(rare)"}}
	if got, _, err := inShards(t, job, 3); err != nil || got != "[5]\n" {
		t.Errorf("got %q, %v", got, err)
	}
	job.Query.Stats = []string{"sum(rarer)"}
	if _, _, err := inShards(t, job, 3); !errors.Is(err, aggregate.ErrQuery) {
		t.Errorf("got %v", err)
	}
}

func TestShardsThatDoNotBelongTogether(t *testing.T) {
	text := header + rows(0, 9000)
	job := newJob(files(t, text)...)
	part := func(job Job, index, count int) []byte {
		file, err := saveShard(t, job, Shard{Index: index, Count: count})
		must(err)
		return file
	}
	first, second, ofThree := part(job, 1, 2), part(job, 2, 2), part(job, 2, 3)
	ofCopy := part(newJob(files(t, text)...), 2, 2)
	must(os.WriteFile(job.Inputs[0], []byte(strings.Replace(text, ",8000,", ",8001,", 1)), 0o600))
	for want, parts := range map[string][][]byte{
		"<nil>":                {first, ofCopy},
		"missing shard 2 of 2": {first},
		"is repeated":          {first, second, second},
		"the others are of 3":  {first, ofThree},
		"other contents":       {first, part(job, 2, 2)},
	} {
		if _, err := mergeShards(parts...); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestShardBoundsTileAnySize(t *testing.T) {
	for _, total := range []int64{0, 5, 1e12 + 7, math.MaxInt64} {
		const count = 1000
		var end int64
		for index := 1; index <= count; index++ {
			from, to := Shard{Index: index, Count: count}.Bounds(total)
			if over := to - from - total/count; from != end || over < 0 || over > 1 {
				t.Fatalf("shard %d of %d bytes is %d-%d, after %d", index, total, from, to, end)
			}
			end = to
		}
		if end != total {
			t.Errorf("%d bytes end at %d", total, end)
		}
	}
}

func TestCompletedShardsMergeAsAWholeResult(t *testing.T) {
	names := files(t, header+rows(0, 500), header+rows(500, 900))
	part := func(name string, shard Shard) []byte {
		file, err := saveShard(t, newJob(name), shard)
		must(err)
		return file
	}
	completed := func(name string) []byte {
		total, err := unite(part(name, Shard{Index: 1, Count: 2}), part(name, Shard{Index: 2, Count: 2}))
		must(err)
		return marshal(total)
	}
	first := completed(names[0])
	if result, err := mergeShards(first, completed(names[1])); err != nil || show(result) != answer(900) {
		t.Errorf("two completed runs: %v", err)
	}
	whole, shard := part(names[0], Shard{}), part(names[0], Shard{Index: 1, Count: 2})
	for i, twice := range [][][]byte{{whole, shard}, {shard, whole}, {first, whole}, {first, shard}, {first, first}} {
		if _, err := mergeShards(twice...); !errors.Is(err, saved.ErrTwice) {
			t.Errorf("pair %d: got %v", i, err)
		}
	}
}

func TestShardsKeepTheirPlaceAmongOtherResults(t *testing.T) {
	names := files(t, header+rows(0, 10), header+rows(10, 20), header+rows(20, 30))
	job := newJob(names[0])
	job.Query = aggregate.Query{Stats: []string{"first(n),last(n)"}}
	whole, err := saveShard(t, job, Shard{})
	must(err)
	job.Inputs = names[1:]
	var shards [2][]byte
	for i := range shards {
		shards[i], err = saveShard(t, job, Shard{Index: i + 1, Count: 2})
		must(err)
	}

	var m merge.Merger
	must(errors.Join(m.Read("whole", bytes.NewReader(whole)), m.Read("second", bytes.NewReader(shards[1]))))
	if result, err := mergeShards(shards[0], marshal(m.Subtotal())); err != nil || show(result) != "[0 29]\n" {
		t.Errorf("with a subtotal: got %v, %v", result, err)
	}
	if _, err := mergeShards(shards[1], whole, shards[0]); err == nil {
		t.Error("an input was put between the shards of a run")
	}
}
