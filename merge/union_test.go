package merge_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/merge"
)

// skewedTexts have a key with half of all the rows, and many keys with few.
func skewedTexts(files, rows int) (texts []string) {
	random := rand.New(rand.NewPCG(5, 6))
	for range files {
		text := []byte("k,zone,x,long\n")
		for range rows {
			key := random.IntN(2) * random.IntN(files*rows/4)
			text = fmt.Appendf(text, "k%d,%d,%d.%d,%v\n", key, key%7, random.IntN(1e6)-1000, random.IntN(10), random.NormFloat64())
		}
		texts = append(texts, string(text))
	}
	return texts
}

func TestSpillingChangesNothing(t *testing.T) {
	texts := skewedTexts(8, 5000)
	for _, c := range []struct {
		by, stats string
		options   merge.Options
	}{
		{"k", "count,mean(x),min(x),p90(x),distinct(x)", merge.Options{Total: true}},
		{"zone", "median(x),p99.9(long),p0(x * 1e20),distinct(k)", merge.Options{}},
		{"k", "first(long),last(long),arg_max(long,x),mode(x),mean(x) filter (where zone > 2)", merge.Options{Sort: "3", Total: true}},
		{"zone > 9", "count,median(x),distinct(x),first(k),mode(long),mode(x),rate(bin(x,7),abs(floor(x)) + 1e9) filter (where x > 0)", merge.Options{}},
		{"zone,k", "share(count),max(x)", merge.Options{Per: "zone", Sort: "max(x) desc", Top: 900, Having: "median(x) > 100"}},
		{"k,bin(zone,1) as z", "count,sum(x)", merge.Options{Pivot: "z", Fill: true, Sort: "2 desc", Top: 3000}},
	} {
		q := withHaving(aggregate.Query{By: []string{c.by}, Stats: []string{c.stats}}, c.options.Having)
		want, err := asCSV(fold(t, q, texts[0]+strings.ReplaceAll(strings.Join(texts[1:], ""), "k,zone,x,long\n", "")), c.options)
		if err != nil {
			t.Fatal(err)
		}
		// One partition is too large for a table, so it is split. The saved copy has many.
		limits := merge.Merger{Memory: 256 << 10, TempDir: t.TempDir()}
		u, merger := limits, limits
		handle.Set(&u, partial.Tuning{Small: true})
		for _, text := range texts {
			if err := u.Add(fold(t, q, text)); err != nil {
				t.Fatal(err)
			}
		}
		if err := merger.Read("all.rf", bytes.NewReader(marshal(t, u.Subtotal()))); err != nil {
			t.Fatal(err)
		}
		for _, u := range []*aggregate.Partial{u.Subtotal(), merger.Subtotal()} {
			if got, err := asCSV(u, c.options); got != want || u.Spilled() == 0 {
				t.Errorf("%s by %s: another result, or nothing spilled (%d bytes): %v", c.stats, c.by, u.Spilled(), err)
			}
			u.Close()
		}
		if left, _ := os.ReadDir(limits.TempDir); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
	}
}

// One group's numbers, in each form that a multiset has, are saved in blocks that little memory can merge.
func TestOneLargeGroupMergesInLittleMemory(t *testing.T) {
	random, text := rand.New(rand.NewPCG(7, 8)), []byte("x\n")
	for range 300_000 {
		text = fmt.Appendf(text, "%d\n%v\n0.%d%d\n", random.Int64N(1e15)-5e14, random.Float64(), random.Uint64(), random.Uint32())
	}
	partial := fold(t, aggregate.Query{Stats: []string{"p0(x),p10(x),p33(x),median(x),p99.99(x)"}}, string(text))
	merger := merge.Merger{Memory: 16 << 20, TempDir: t.TempDir()}
	defer merger.Close()
	if err := merger.Read("x.rf", bytes.NewReader(marshal(t, partial))); err != nil {
		t.Fatal(err)
	}
	var numbers []float64
	for _, line := range strings.Fields(string(text))[1:] {
		number, _ := strconv.ParseFloat(line, 64)
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	result := finish(t, merger.Subtotal(), merge.Options{})
	for i, share := range []float64{0, 0.1, 0.33, 0.5, 0.9999} {
		below := int(share * float64(len(numbers)-1))
		if got := result.Cell(0, i).Float64(); got < numbers[below] || got > numbers[below+1] {
			t.Errorf("%v is not from %v to %v", got, numbers[below], numbers[below+1])
		}
	}
}

// newUnion returns a result of no rows, in one partition.
func newUnion(t *testing.T, plan *aggregate.Plan, m merge.Merger) (*aggregate.Partial, partial.Union) {
	handle.Set(&m, partial.Tuning{Small: true})
	if err := m.Add(plan.NewPartial()); err != nil {
		t.Fatal(err)
	}
	return m.Subtotal(), handle.Get(m.Subtotal()).Groups.(partial.Union)
}

func TestFinishingWhileMergingGoesOn(t *testing.T) {
	const merges = 200
	one := fold(t, aggregate.Query{By: []string{"host"}, Stats: []string{"count,distinct(ip)"}}, visits)
	total, u := newUnion(t, one.Plan(), merge.Merger{Memory: 4 << 10, TempDir: t.TempDir()})
	defer u.Close()
	var encoded []byte
	_ = handle.Get(one).Encode(func(piece []byte) error {
		encoded = append(encoded, piece...)
		return nil
	})
	var merging sync.WaitGroup
	defer merging.Wait()
	for range merges {
		merging.Go(func() {
			if err := u.Merge(encoded); err != nil {
				t.Error(err)
			}
		})
	}
	for n := 0; n < merges && !t.Failed(); {
		got, err := asCSV(total, merge.Options{AllowAbsent: true})
		_, _ = fmt.Sscanf(got[strings.LastIndexByte(got, '|')+1:], ",%d", &n) // there may be no rows yet
		if want := fmt.Sprintf("host,count,distinct(ip)|a,%d,2|b,%d,1|,%[2]d,1", 3*n, n); err != nil || n > 0 && got != want {
			t.Errorf("part of a merge is seen: %s, %v", got, err)
		}
	}
}

func TestDroppingOldBuckets(t *testing.T) {
	q := aggregate.Query{By: []string{"host,bucket(at,'1h') as hour"}, Stats: []string{"distinct(ip) as ips"}, Unprinted: []string{"count(*)"}}
	total, u := newUnion(t, fold(t, q, visits).Plan(), merge.Merger{})
	if err := u.Add(handle.Get(fold(t, q, visits+",c,200,1,x\n")).Groups); err != nil {
		t.Fatal(err)
	}
	buckets, err := u.Buckets()
	if err = errors.Join(err, u.Compact()); err != nil {
		t.Fatal(err)
	}
	newest := buckets[len(buckets)-1]
	if newest.Start.Hour() != 10 || newest.End.Sub(newest.Start) != time.Hour || newest.Rows != 2 {
		t.Fatalf("the newest is %v", newest)
	}
	if rows, err := u.DropBefore(newest.Start); rows != 3 {
		t.Errorf("%d rows were dropped: %v", rows, err)
	}
	if got, err := asCSV(total, merge.Options{}); got != "host,hour,ips|b,2026-03-01T10:00:00Z,1|c,,1|,2026-03-01T10:00:00Z,1" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestEveryKindOfKeyHasText(t *testing.T) {
	result := finish(t, fold(t, aggregate.Query{By: []string{"host,bucket(at,'1h'),ms / 4,ms > 5"}}, visits), merge.Options{Top: 1})
	var texts []string
	for _, v := range slices.Collect(result.Rows())[0][:4] {
		texts = append(texts, v.Text)
	}
	if want := []string{"a", "2026-03-01T08:00:00Z", "2.5", "true"}; !slices.Equal(texts, want) {
		t.Errorf("got %q", texts)
	}
}
