package aggregate_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/reader"
)

const benchRows = 500_000

func benchmarkFold(b *testing.B, q aggregate.Query, text []byte) {
	plan, reading, err := prepare(q, text[:bytes.LastIndexByte(text[:64<<10], '\n')+1], reader.Options{})
	if err != nil {
		b.Fatal(err)
	}
	text = text[reading.Facts().Start:]
	for _, k := range kernel.Available() {
		b.Run(k.String(), func(b *testing.B) {
			folder := must(handle.Get(plan).NewFolder(partial.Options{Kernel: k}))(b)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				folder.Reset()
				must(0, foldAll(folder, reading, text))(b)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/benchRows, "ns/row")
		})
	}
}

func BenchmarkChallenge(b *testing.B) {
	for _, c := range []struct{ keys, longest int }{{413, 26}, {10_000, 100}} {
		b.Run(fmt.Sprint(c.keys, "keys"), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			names := make([]string, c.keys)
			for i := range names {
				length := pick(random, 9, 9, 9, 9, 9, 9, 9, c.longest-4) // most names are short
				names[i] = fmt.Sprint("s", digits(random, random.IntN(length)), i)
			}
			var text []byte
			for range benchRows {
				text = fmt.Appendf(text, "%s;%.1f\n", pick(random, names...), 15+10*random.NormFloat64())
			}
			benchmarkFold(b, aggregate.Query{}, text)
		})
	}
}

func BenchmarkCSV(b *testing.B) {
	random, text := rand.New(rand.NewPCG(1, 1)), []byte("at,host,status,ms\n")
	for i := range benchRows {
		at := time.Unix(1_772_000_000+int64(i/10), 0).UTC().Format(time.RFC3339)
		text = fmt.Appendf(text, "%s,host-%d,%d,%.2f\n", at, random.IntN(200), pick(random, 200, 200, 200, 404, 500), 40*random.ExpFloat64())
	}
	for _, c := range []struct {
		name string
		ask
	}{
		{"mean", ask{by: "host", stat: "count,mean(ms),max(ms)"}},
		{"filter", ask{by: "host,status", stat: "mean(ms)", where: "status >= 400"}},
		{"bucket", ask{by: "bucket(at,'5m')", stat: "mean(status >= 500)"}},
		{"percentile", ask{by: "host", stat: "p99(ms)"}},
	} {
		b.Run(c.name, func(b *testing.B) { benchmarkFold(b, c.query(), text) })
	}
}
