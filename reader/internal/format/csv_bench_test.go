package format

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
)

// metricsTable returns rows of seven cells, as write joins them.
func metricsTable(rows int, write func(row int, cells []string) string) (text []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for row := range rows {
		text = append(text, write(row, []string{
			fmt.Sprintf("2026-03-01T08:%02d:%02dZ", row/60%60, row%60),
			fmt.Sprintf("host-%04d", random.IntN(1000)),
			[]string{"api", "checkout", "search", "payments"}[random.IntN(4)],
			[]string{"eu-west-1", "us-east-2", "ap-south-1"}[random.IntN(3)],
			[]string{"200", "404", "500"}[random.IntN(3)],
			fmt.Sprintf("%.2f", 80*random.ExpFloat64()),
			fmt.Sprint(random.IntN(50000)),
		})...)
	}
	return text
}

func plainRow(_ int, cells []string) string { return strings.Join(cells, ",") + "\n" }

func BenchmarkTable(b *testing.B) {
	oneIn := func(n int, cell string) func(int, []string) string {
		return func(row int, cells []string) string {
			if row%n == 0 {
				cells[2] = cell
			}
			return plainRow(row, cells)
		}
	}
	for _, shape := range []struct {
		name          string
		width, copies int
		write         func(int, []string) string
	}{
		{"plain", 7, 1, plainRow},
		{"uncached", 7, 128, plainRow},
		{"crlf", 7, 1, func(_ int, cells []string) string { return strings.Join(cells, ",") + "\r\n" }},
		{"quoted", 7, 1, func(_ int, cells []string) string { return `"` + strings.Join(cells, `","`) + "\"\n" }},
		{"spaced", 7, 1, func(_ int, cells []string) string { return strings.Join(cells, ", ") + "\n" }},
		{"wide", 203, 1, func(_ int, cells []string) string { return strings.Repeat("12.5,", 196) + plainRow(0, cells) }},
		{"bad", 7, 1, oneIn(100, "a,b")},
		{"stray", 7, 1, oneIn(100, `5" pipe`)},
	} {
		layout := tableOf(CSV, ',', shape.width)
		copy(layout.HeaderCells, strings.Split("time,host,service,region,status,ms,bytes", ","))
		for _, k := range kernel.Available() {
			b.Run(shape.name+"/"+k.String(), func(b *testing.B) {
				rows := 140_000 / shape.width
				input := bytes.Repeat(metricsTable(rows, shape.write), shape.copies)
				s := tableScanner(b, layout, []field.Field{{Position: 2}, {Position: 6}, {Position: 7}}, k, defaultWindow)
				b.SetBytes(int64(len(input)))
				for b.Loop() {
					if _, err := s.Scan(input, len(input), func(*batch.Batch) error { return nil }); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows*shape.copies), "ns/row")
			})
		}
	}
}
