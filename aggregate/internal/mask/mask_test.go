package mask

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

var wordWithDigit = regexp.MustCompile(`[-./@\w]*\d[-./@\w]*`)

// columnOf lays the cells out with nothing between them, so that a word seems to run on
// into the next cell, and with only the promised padding before an unreadable page.
func columnOf(t testing.TB, cells [][]byte) *batch.Column {
	c, padding := new(batch.Column), bytes.Repeat([]byte("7"), batch.Pad)
	c.Resize(len(cells))
	var text []byte
	for row, cell := range cells {
		c.SetSpan(row, uint32(len(text)), uint32(len(text)+len(cell)))
		text = append(text, cell...)
	}
	c.Text = guardtest.Guarded(t, append(text, padding...), true)[:len(text)]
	return c
}

func checkAgainstRegexp(t *testing.T, m *Masker, cells [][]byte) {
	masked := m.Mask(columnOf(t, cells))
	if len(masked.Lens) != len(cells) {
		t.Fatalf("%s: %d rows became %d", m.Kernel, len(cells), len(masked.Lens))
	}
	for row, cell := range cells {
		if got, want := masked.Cell(row), wordWithDigit.ReplaceAll(cell, []byte("0")); !bytes.Equal(got, want) {
			t.Fatalf("%s: %q became %q, want %q", m.Kernel, cell, got, want)
		}
	}
}

func TestMaskAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"a", "Z", "_", "@", "-", ".", "/", "0", "9", " ", " ", "\n", ":", ",", "`", "[", "é", "\xb1"}
	for _, k := range kernel.Available() {
		m := &Masker{Kernel: k}
		for range 300 {
			cells := make([][]byte, random.IntN(12))
			for row := range cells {
				for range random.IntN(12) {
					repeats := 1 + random.IntN(2)*random.IntN(2)*random.IntN(150)
					cells[row] = append(cells[row], strings.Repeat(pieces[random.IntN(len(pieces))], repeats)...)
				}
			}
			checkAgainstRegexp(t, m, cells)
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add([]byte("Invalid user ann from 192.0.2.1 port 400||took 5ms\n\tat a.B(B.java:7)|用户12登录"))
	f.Add([]byte(strings.Repeat("x", 200) + "1" + strings.Repeat("y", 200) + "|" + strings.Repeat("z", 61)))
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, k := range kernel.Available() {
			checkAgainstRegexp(t, &Masker{Kernel: k}, bytes.Split(text, []byte("|")))
		}
	})
}

func BenchmarkMask(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	formats := []string{
		"GET /api/orders/%d answered with %d in %dms",
		"cache miss for key user:%d, loaded %d rows in %d ms",
		"connection to 10.0.%d.%d:%d was closed by the other side before it had answered",
	}
	columns := make([]*batch.Column, 64) // too many for the branch predictor to learn
	const rows = 300
	for i := range columns {
		cells := make([][]byte, rows)
		for row := range cells {
			cells[row] = fmt.Appendf(nil, formats[random.IntN(len(formats))], random.IntN(1e5), random.IntN(600), random.IntN(900))
		}
		columns[i] = columnOf(b, cells)
	}
	for _, k := range kernel.Available() {
		b.Run(k.String(), func(b *testing.B) {
			m := Masker{Kernel: k}
			for i := 0; b.Loop(); i++ {
				m.Mask(columns[i%len(columns)])
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
