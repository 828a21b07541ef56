package format

import (
	"bytes"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

// logResult is all that a splitter says of an input. Lines are numbered from 1.
type logResult struct {
	Rows  [][]string
	Lines []int // of the rows
	Bad   []int
	Found []bool
}

// logFields reads paths in a notation for tests: a/b.c/0 is a, "b.c", [0].
func logFields(paths ...string) []field.Field {
	fields := make([]field.Field, len(paths))
	for i, path := range paths {
		for name := range strings.SplitSeq(path, "/") {
			step := field.Step{Name: name}
			if index, err := strconv.Atoi(name); err == nil {
				step = field.Step{Index: index, IsIndex: true}
			}
			fields[i].Path = append(fields[i].Path, step)
		}
	}
	return fields
}

func logScanner(tb guardtest.TB, layout Layout, fields []field.Field, k kernel.Kernel) *Scanner {
	tb.Helper()
	s, err := New(layout, fields, k)
	if err != nil {
		tb.Fatalf("New: %v", err)
	}
	return s
}

func scanLog(tb guardtest.TB, s *Scanner, input []byte) (result logResult, causes []string) {
	tb.Helper()
	result.Found = make([]bool, len(s.batch.Columns))
	_, err := s.Scan(input, len(input), func(b *batch.Batch) error {
		line := func(at uint32) int { return 1 + bytes.Count(input[:b.Offset+int(at)], []byte("\n")) }
		for row := range b.Rows() {
			cells := []string{}
			for i := range b.Columns {
				cells = append(cells, string(b.Columns[i].Cell(row)))
			}
			result.Rows, result.Lines = append(result.Rows, cells), append(result.Lines, line(b.Starts[row]))
		}
		for _, bad := range b.Bad {
			result.Bad, causes = append(result.Bad, line(bad.Start)), append(causes, bad.Cause)
		}
		for i := range b.Columns {
			result.Found[i] = result.Found[i] || b.Columns[i].Found
		}
		return nil
	})
	if err != nil {
		tb.Fatalf("Scan: %v", err)
	}
	return result, causes
}

// A logOracle reads one line the plain way. A nil cell is a field that the line lacks, and a line with no cells is passed over.
type logOracle func(line string) (cells []*string, ok bool)

func (o logOracle) read(input string, columns int) logResult {
	result := logResult{Found: make([]bool, columns)}
	for i, line := range strings.Split(input, "\n") {
		if line = strings.TrimRight(line, "\r"); strings.Trim(strings.TrimPrefix(line, batch.ByteOrderMark), " \t\r") == "" {
			continue
		}
		cells, ok := o(strings.TrimPrefix(line, batch.ByteOrderMark))
		if !ok || strings.Contains(line, "\x00") {
			result.Bad = append(result.Bad, i+1)
			continue
		}
		if cells == nil {
			continue
		}
		row := make([]string, columns)
		for column, cell := range cells {
			if cell != nil {
				row[column], result.Found[column] = *cell, true
			}
		}
		result.Rows, result.Lines = append(result.Rows, row), append(result.Lines, i+1)
	}
	return result
}

// checkLog holds every kernel to the oracle, with small and large windows,
// against either guard page, and before and after anything has been learnt.
func checkLog(tb guardtest.TB, layout Layout, fields []field.Field, input string, oracle logOracle) {
	tb.Helper()
	if input == "" {
		return
	}
	want := oracle.read(input, len(fields))
	guarded := [][]byte{guardtest.Guarded(tb, []byte(input), true), guardtest.Guarded(tb, []byte(input), false)}
	for _, k := range kernel.Available() {
		s := logScanner(tb, layout, fields, k)
		for i, window := range []int{defaultWindow, 1, 200, defaultWindow} {
			s.window = window
			got, _ := scanLog(tb, s, guarded[i%2])
			if !layout.SelfNamed() {
				got.Found = want.Found
			}
			if !reflect.DeepEqual(got, want) {
				tb.Fatalf("%v, pass %d of %q:\n got %#v\nwant %#v", k, i, input, got, want)
			}
		}
	}
}

// drawLog joins lines with any line ending, and damages some with the given pieces.
func drawLog(t *rapid.T, line *rapid.Generator[string], pieces []string) string {
	pieces = append([]string{"", "\x00\x00", "\r", "\n", " ", "\t", `"`, `\`}, pieces...)
	ending := rapid.SampledFrom([]string{"\n", "\n", "\n", "\r\n", "\n\n", "\n \r\n"})
	var log strings.Builder
	for _, text := range rapid.SliceOfN(line, 1, 8).Draw(t, "lines") {
		log.WriteString(text + ending.Draw(t, "ending"))
		for range rapid.IntRange(0, 3).Draw(t, "damaged copies") {
			from := rapid.IntRange(0, len(text)).Draw(t, "from")
			to := min(from+rapid.SampledFrom([]int{0, 1, 1, 3, 1000}).Draw(t, "cut"), len(text))
			log.WriteString(text[:from] + rapid.SampledFrom(pieces).Draw(t, "piece") + text[to:] + ending.Draw(t, "ending"))
		}
	}
	return log.String()[:log.Len()-rapid.IntRange(0, 1).Draw(t, "no final newline")]
}

// A logCase is one line and its cells joined by |, or part of the cause for which it is bad.
type logCase struct{ line, cells, cause string }

func checkLogCases(t *testing.T, layout Layout, fields []field.Field, cases []logCase) {
	t.Helper()
	for _, k := range kernel.Available() {
		s := logScanner(t, layout, fields, k)
		for _, c := range cases {
			got, causes := scanLog(t, s, []byte(c.line+"\n"+c.line+"\r\n"+c.line))
			for _, row := range got.Rows {
				if cells := strings.Join(row, "|"); cells != c.cells || c.cause != "" {
					t.Errorf("%v: %.200q gave %q, want %q%s", k, c.line, cells, c.cells, c.cause)
				}
			}
			for _, cause := range causes {
				if c.cause == "" || !strings.Contains(cause, c.cause) {
					t.Errorf("%v: %.200q is bad because %q, want %q", k, c.line, cause, c.cells+c.cause)
				}
			}
			if n := len(got.Rows) + len(causes); n != 3 {
				t.Errorf("%v: three of %.200q made %d rows", k, c.line, n)
			}
		}
	}
}

func benchmarkLog(b *testing.B, layout Layout, fields []field.Field, input []byte) {
	lines := bytes.Count(input, []byte("\n"))
	for _, k := range kernel.Available() {
		b.Run(k.String(), func(b *testing.B) {
			s := logScanner(b, layout, fields, k)
			b.SetBytes(int64(len(input)))
			b.ReportAllocs()
			best := time.Hour
			for b.Loop() {
				start := time.Now()
				_, err := s.Scan(input, len(input), func(batch *batch.Batch) error {
					if len(batch.Bad) > 0 {
						return fmt.Errorf("bad row: %s", batch.Bad[0].Cause)
					}
					return nil
				})
				if err != nil {
					b.Fatal(err)
				}
				best = min(best, time.Since(start))
			}
			b.ReportMetric(float64(best.Nanoseconds())/float64(lines), "best-ns/line")
		})
	}
}
