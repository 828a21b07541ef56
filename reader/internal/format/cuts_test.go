package format

import (
	"bytes"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

// describeRows spells out all that a scanner says of input[start:stop], by offsets in input.
func describeRows(tb guardtest.TB, s *Scanner, input []byte, start, stop int) (said []string, end int) {
	tb.Helper()
	end, err := s.Scan(input[start:], stop-start, func(b *batch.Batch) error {
		for row := range b.Rows() {
			text := fmt.Appendf(nil, "%06d-%d", start+b.Offset+int(b.Starts[row]), start+b.Offset+int(b.Ends[row]))
			for i := range b.Columns {
				text = fmt.Appendf(text, " %q", b.Columns[i].Cell(row))
			}
			said = append(said, string(text))
		}
		for _, bad := range b.Bad {
			said = append(said, fmt.Sprintf("%06d %s", start+b.Offset+int(bad.Start), bad.Cause))
		}
		said = append(said, slices.Repeat([]string{"passed over"}, b.Passed)...)
		said = append(said, slices.Repeat([]string{"filtered"}, b.Filtered)...)
		return nil
	})
	if err != nil {
		tb.Fatalf("Scan: %v", err)
	}
	return said, start + end
}

// checkCuts compares one batch of all the input with small batches, ranges and a stream's blocks.
func checkCuts(tb guardtest.TB, layout Layout, fields []field.Field, input []byte, size int) {
	tb.Helper()
	whole := logScanner(tb, layout, fields, kernel.Portable)
	whole.window = len(input) + 1
	want, _ := describeRows(tb, whole, input, 0, len(input))
	slices.Sort(want)
	lineEnd := func(at int) int {
		if i := bytes.IndexByte(input[min(at, len(input)):], '\n'); i >= 0 {
			return at + i + 1
		}
		return len(input)
	}
	for _, way := range []string{"batches", "ranges", "blocks"} {
		s, cutter := logScanner(tb, layout, fields, kernel.Auto), logScanner(tb, layout, nil, kernel.Auto)
		var got []string
		for at := 0; at < len(input); {
			text, stop := input, lineEnd(at+size)
			switch way {
			case "batches":
				s.window, stop = size, len(input)
			case "ranges":
				stop += layout.GuessStart(input[stop:])
			default:
				for stop < len(input) && cutter.Whole(input[at:stop]) == 0 {
					stop = lineEnd(stop)
				}
				if stop < len(input) {
					stop = at + cutter.Whole(input[at:stop])
				}
				text = input[:stop]
			}
			var said []string
			said, at = describeRows(tb, s, text, at, stop)
			got = append(got, said...)
		}
		if slices.Sort(got); !reflect.DeepEqual(got, want) {
			tb.Fatalf("%v in %s of %d bytes: %q\ngot  %q\nwant %q", layout, way, size, input, got, want)
		}
	}
}

func TestCutsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := rapid.SampledFrom(examples).Draw(t, "example")
		if !e.layout.IsTable() && e.layout.Format != Columns && e.layout.Format != Zeek { // those have faults that end a run
			e.layout.JoinLines = rapid.Bool().Draw(t, "multiline")
		}
		lines := append(slices.Collect(strings.Lines(e.input)), "\n", "some words\n")
		input := strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 1, 40).Draw(t, "lines"), "")
		checkCuts(t, e.layout, append(e.wanted(), field.Named("_line")), []byte(input), rapid.IntRange(1, 400).Draw(t, "size"))
	})
}

// FuzzFormats feeds each format of the examples, and all that detection asks of a line.
func FuzzFormats(f *testing.F) {
	for i, e := range examples {
		f.Add(uint8(i), []byte(e.input), uint8(40))
	}
	f.Fuzz(func(t *testing.T, which uint8, input []byte, size uint8) {
		if e := examples[int(which)%len(examples)]; !e.layout.IsTable() {
			checkCuts(t, e.layout, e.wanted(), input, 1+int(size))
			_, _, _ = e.layout.Fields(input, 100)
			e.layout.Unread(input)
		}
		RecognizeHeader(input)
		ProposeColumns(input)
		for line := range bytes.SplitSeq(input, []byte("\n")) {
			Recognize(line)
			for _, w := range All() {
				if w.IsWrapper() {
					w.Judge(line)
				}
			}
		}
	})
}

func TestPatternMeansWhatRegexpMeans(t *testing.T) {
	piece := rapid.SampledFrom([]string{`\S+`, `\w*`, ` +`, `[^\]]+`, `.*?`, `.*`, `\d{2}`, `(a|ab)`, `\[`, `é?`})
	rapid.Check(t, func(t *rapid.T) {
		source := fmt.Sprintf(`%s(?P<a>%s)%s(?P<b>%s)?%s`, rapid.SampledFrom([]string{"", "^"}).Draw(t, "start"),
			piece.Draw(t, "a"), piece.Draw(t, "between"), piece.Draw(t, "b"), rapid.SampledFrom([]string{"", "$"}).Draw(t, "end"))
		compiled := regexp.MustCompile(source)
		input := rapid.StringOfN(rapid.SampledFrom([]rune("ab12 []é\n")), 1, 80, -1).Draw(t, "input")
		want := logOracle(func(line string) ([]*string, bool) {
			match := compiled.FindStringSubmatch(line)
			if match == nil {
				return nil, false
			}
			return []*string{&match[compiled.SubexpIndex("a")], &match[compiled.SubexpIndex("b")]}, true
		}).read(input, 2)
		got, _ := scanLog(t, logScanner(t, Layout{Format: Pattern, Pattern: source}, logFields("a", "b"), kernel.Auto), []byte(input))
		if !reflect.DeepEqual(got.Rows, want.Rows) || !reflect.DeepEqual(got.Bad, want.Bad) {
			t.Fatalf("%s in %q: got %+v, want %+v", source, input, got, want)
		}
	})
}
