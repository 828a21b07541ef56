package merge_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
)

const (
	names   = "at,host,ms\n"
	monday  = "2026-03-02T08:00:00Z,web,1.5\n2026-03-02T09:00:00Z,web,1e30\n2026-03-02T09:00:00Z,a host with a long name,\n"
	tuesday = "2026-03-03T08:00:00Z,web,-0.125\n2026-03-02T10:00:00Z,web,0.1234567890123\n,,7\n"
)

var everything = aggregate.Query{
	By:    []string{"host,bucket(at,'1d')"},
	Stats: []string{"count,mean(ms),stddev(ms),p90(ms),distinct(ms),max(at),sum(ms)/count"},
	Where: "ms is null or ms != 2",
}

func fold(t guardtest.TB, q aggregate.Query, text string) *aggregate.Partial {
	t.Helper()
	partial, err := aggregate.Fold(q, "in", []byte(text))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return partial
}

func marshal(t guardtest.TB, p *aggregate.Partial) []byte {
	t.Helper()
	var file bytes.Buffer
	if _, err := p.WriteTo(&file); err != nil {
		t.Fatalf("%v", err)
	}
	return file.Bytes()
}

func withOrigin(p *aggregate.Partial, origin saved.Origin) *aggregate.Partial {
	handle.Get(p).Origin = origin
	return p
}

func save(t guardtest.TB, q aggregate.Query, id, text string) []byte {
	t.Helper()
	return marshal(t, withOrigin(fold(t, q, text), saved.Origin{Inputs: []saved.CountedInput{{Name: id + ".csv", ID: id}}}))
}

func unite(files ...[]byte) (*merge.Merger, error) {
	var merger merge.Merger
	for i, file := range files {
		if err := merger.Read(fmt.Sprintf("%d.rf", i+1), bytes.NewReader(file)); err != nil {
			return nil, err
		}
	}
	return &merger, nil
}

func mustUnite(t testing.TB, files ...[]byte) *aggregate.Partial {
	t.Helper()
	merger, err := unite(files...)
	if err != nil {
		t.Fatal(err)
	}
	return merger.Subtotal()
}

func finish(t testing.TB, p *aggregate.Partial, o merge.Options) *merge.Result {
	t.Helper()
	result, err := merge.Finish(p, o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func describe(t testing.TB, p *aggregate.Partial) string {
	t.Helper()
	result := finish(t, p, merge.Options{})
	return fmt.Sprint(p.Rows(), result.Columns(), slices.Collect(result.Rows()))
}

func TestSavedResultsMergeAsTheirRowsWould(t *testing.T) {
	for _, c := range []struct {
		query      aggregate.Query
		head, a, b string
	}{
		{everything, names, monday, tuesday},
		{aggregate.Query{Stats: []string{"count,median(ms)"}}, names, "", tuesday},
		{aggregate.Query{}, "city;degrees\n", "a;1.0\nb;2.0\n", "a;-0.25\n\xff;3\n"},
	} {
		want := describe(t, fold(t, c.query, c.head+c.a+c.b))
		a, b := save(t, c.query, "a", c.head+c.a), save(t, c.query, "b", c.head+c.b)
		for _, files := range [][][]byte{{a, b}, {b, a}, {marshal(t, mustUnite(t, a, b))}} {
			if got := describe(t, mustUnite(t, files...)); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		}
	}
}

func TestAnyDamageIsRefused(t *testing.T) {
	file := save(t, everything, "mon", names+monday)
	for i := range file {
		for _, flip := range []byte{1, 0x80, 0xff} {
			damaged := slices.Clone(file)
			damaged[i] ^= flip
			if _, err := unite(damaged); err == nil {
				t.Errorf("byte %d changed unnoticed", i)
			}
		}
		if _, err := unite(file[:i]); err == nil || saved.IsSaved(file[:i]) && !errors.Is(err, saved.ErrDamaged) {
			t.Errorf("cut at byte %d: %v", i, err)
		}
	}
	if _, err := unite(append(file, 0)); !errors.Is(err, saved.ErrDamaged) {
		t.Errorf("with a byte added: %v", err)
	}
}

func TestRefusals(t *testing.T) {
	ask := func(id, stat, where, zone string, nulls ...string) []byte {
		return save(t, aggregate.Query{Stats: []string{stat}, Where: where, Zone: zone, Nulls: nulls}, id, names+monday)
	}
	mon, tue := ask("mon", "sum(ms)", "", ""), ask("tue", " SUM( ms ) as total", "", "UTC")
	newer := slices.Clone(mon)
	newer[len("\x89rowfold")]++
	for _, c := range []struct {
		a, b []byte
		want string
	}{
		{mon, []byte(names + monday), "2.rf: not a saved result"},
		{mon, newer, "needs a newer rowfold"},
		{mon, ask("tue", "max(ms)", "", ""), "2.rf: it is of a different query: max(ms), not sum(ms)"},
		{mon, ask("tue", "sum(ms)", "ms > 0", ""), "different query"},
		{mon, ask("tue", "sum(ms)", "", "Asia/Tokyo"), "different query"},
		{mon, ask("tue", "sum(ms)", "", "", "1.5"), "different query"},
		{mon, mon, "2.rf: mon.csv is already in 1.rf, and would be counted twice"},
		{marshal(t, mustUnite(t, mon, tue)), tue, "2.rf: tue.csv is already in 1.rf, and would be counted twice"},
	} {
		if _, err := unite(c.a, c.b); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestTimesDoNotMergeWithNumbers(t *testing.T) {
	q := aggregate.Query{Stats: []string{"max(at)"}}
	both := mustUnite(t, save(t, q, "mon", names+monday), save(t, q, "tue", names+"5,web,1\n"))
	if _, err := merge.Finish(both, merge.Options{}); err == nil || !strings.Contains(err.Error(), "at holds times") {
		t.Errorf("got %v", err)
	}
}

func TestShards(t *testing.T) {
	shard := func(index int, changes ...func(*saved.ShardRange, *saved.CountedInput)) []byte {
		s := saved.ShardRange{Index: index, Count: 4, Run: "run", Start: 100 * int64(index-1), End: 100 * int64(index)}
		in := saved.CountedInput{Name: "big.csv", Digest: "digest"}
		for _, change := range changes {
			change(&s, &in)
		}
		return marshal(t, withOrigin(fold(t, everything, names+monday), saved.Origin{Inputs: []saved.CountedInput{in}, Shards: []saved.ShardRange{s}}))
	}
	held := func(s *saved.ShardRange, _ *saved.CountedInput) {
		s.Held = &aggregate.RowError{File: "big.csv", Line: 9, Cause: "bad"}
	}
	early := func(s *saved.ShardRange, _ *saved.CountedInput) { s.Start -= 10 }
	for _, c := range []struct {
		files [][]byte
		want  string
	}{
		{[][]byte{shard(3), shard(1), shard(4), shard(2)}, "<nil>"},
		{[][]byte{marshal(t, mustUnite(t, shard(4), shard(1))), shard(3), shard(2)}, "<nil>"},
		{[][]byte{shard(2)}, "missing shard 1, 3-4 of 4"},
		{[][]byte{shard(1), shard(2), shard(3)}, "missing shard 4 of 4"},
		{[][]byte{shard(1), shard(1)}, "shard 1/4 is repeated"},
		{[][]byte{marshal(t, mustUnite(t, shard(1), shard(2))), shard(2)}, "shard 2/4 is repeated"},
		{[][]byte{shard(1), shard(2, func(s *saved.ShardRange, _ *saved.CountedInput) { s.Run = "other" })}, "a shard of different inputs"},
		{[][]byte{shard(1), shard(2, func(_ *saved.ShardRange, in *saved.CountedInput) { in.Digest = "other" })}, "big.csv has other contents"},
		{[][]byte{shard(1), shard(2, func(s *saved.ShardRange, _ *saved.CountedInput) { s.Count = 2 })}, "it is one of 2 shards, and the others are of 4"},
		{[][]byte{shard(1), shard(2), shard(3, early, held), shard(4)}, "shard 3/4 started inside a record, at byte 190, and must be redone from byte 200"},
		{[][]byte{shard(1), shard(2, held), shard(3, early), shard(4)}, "big.csv:9: bad"},
	} {
		merger, err := unite(c.files...)
		if err == nil {
			_, err = merger.Partial()
		}
		if got := fmt.Sprint(err); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

// readAnyway repairs a file's checksum, so that all that lies behind it is reached.
func readAnyway(t *testing.T, body []byte) {
	merger := merge.Merger{Memory: 64 << 20}
	if merger.Read("in.rf", bytes.NewReader(binary.LittleEndian.AppendUint32(slices.Clip(body), crc32.ChecksumIEEE(body)))) != nil {
		return
	}
	again := mustUnite(t, marshal(t, merger.Subtotal()))
	_, _ = merger.Partial() // any answer about its shards will do
	for _, o := range []merge.Options{{Challenge: true}, {Sort: "3", Desc: true}} {
		if result, err := merge.Finish(again, o); err == nil {
			for _, format := range render.Formats() {
				mayRefuse := format == render.Prometheus || format == render.Parquet // they cannot hold every value
				if _, err := render.Write(io.Discard, result, render.Options{Format: format, Bars: true, Width: 80}); err != nil && !mayRefuse {
					t.Fatal(err)
				}
			}
		}
	}
}

func TestDamageBehindTheChecksumIsSurvived(t *testing.T) {
	file := save(t, everything, "both", names+monday+tuesday)
	for i := range len(file) - crc32.Size {
		for _, flip := range []byte{1, 0x7f, 0x80} {
			body := slices.Clone(file[:len(file)-crc32.Size])
			body[i] ^= flip
			readAnyway(t, body)
		}
	}
}

func FuzzSaved(f *testing.F) {
	for _, file := range [][]byte{save(f, everything, "a", names+monday+tuesday), save(f, aggregate.Query{}, "b", "a;1.0\nb;2.0\na;3.0\n")} {
		f.Add(file[:len(file)-crc32.Size])
	}
	f.Fuzz(readAnyway)
}
