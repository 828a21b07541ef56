package learn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/cmd/internal/learn/ladder"
	"github.com/rowfold/rowfold/worker"
)

// The test binary is also the engine's worker, and a student's program.
func TestMain(m *testing.M) {
	worker.Main()
	if len(os.Args) == 4 && os.Args[1] == "student" {
		os.Exit(student(os.Args[2], os.Args[3]))
	}
	os.Exit(m.Run())
}

func student(flaw, path string) int {
	text, err := os.ReadFile(path)
	if err != nil || flaw == "crashes" {
		fmt.Fprintln(os.Stderr, "out of \x1b[31mluck")
		return 7
	}
	rows := string(text)
	switch flaw {
	case "hangs":
		time.Sleep(time.Hour)
	case "babbles":
		for {
			fmt.Print(strings.Repeat("la", 1000))
		}
	case "loses-a-row":
		_, rows, _ = strings.Cut(rows, "\n")
	case "loses-signs":
		rows = strings.ReplaceAll(rows, ";-", ";")
	}
	fmt.Print(oracle(rows))
	return 0
}

func studentCommand(flaw string) string { return fmt.Sprintf("%q student %s", os.Args[0], flaw) }

// oracle shares no code with the steps. It sums exact fractions.
func oracle(rows string) string {
	counts := map[string]map[string]int64{}
	for row := range strings.Lines(rows) {
		name, value, _ := strings.Cut(strings.TrimSuffix(row, "\n"), ";")
		if counts[name] == nil {
			counts[name] = map[string]int64{}
		}
		counts[name][value]++
	}
	round := func(x float64) float64 {
		tenths := float64(x * 10)
		if tenths-math.Floor(tenths) < 0.5 {
			return math.Floor(tenths) / 10
		}
		return (math.Floor(tenths) + 1) / 10
	}
	var entries []string
	for _, name := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
	}) {
		low, high, rows, sum := math.Inf(1), math.Inf(-1), 0.0, new(big.Rat)
		for value, count := range counts[name] {
			exact, _ := new(big.Rat).SetString(value)
			x, _ := exact.Float64()
			low, high, rows = min(low, x), max(high, x), rows+float64(count)
			sum.Add(sum, exact.Mul(exact, big.NewRat(count, 1)))
		}
		total, _ := sum.Float64()
		entries = append(entries, fmt.Sprintf("%s=%.1f/%.1f/%.1f", name, low, round(round(total)/rows), high))
	}
	return "{" + strings.Join(entries, ", ") + "}\n"
}

func writeInput(t *testing.T, rows string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "m.txt")
	if err := os.WriteFile(path, []byte(rows), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func run(t *testing.T, opts Options) (string, error) {
	t.Setenv("TMPDIR", t.TempDir())
	var out strings.Builder
	opts.Stdout, opts.Stderr = &out, io.Discard
	err := Run(t.Context(), opts)
	return out.String(), err
}

func everyStepMatchesOracle(t *testing.T, rows string) error {
	path, want := writeInput(t, rows), oracle(rows)
	for i, step := range ladder.Steps() {
		var got strings.Builder
		if err := step.Solve(t.Context(), &got, path); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
		if got.String() != want {
			return fmt.Errorf("step %d gave %.200q, want %.200q", i+1, got.String(), want)
		}
	}
	return nil
}

func TestStepsOnAwkwardInputs(t *testing.T) {
	var everyValue strings.Builder
	for tenths := -999; tenths <= 999; tenths++ {
		fmt.Fprintf(&everyValue, "k%d;%.1f\n", tenths, float64(tenths)/10)
	}
	for _, a := range append(awkwardInputs(),
		awkward{"every value", everyValue.String()},
		awkward{"odd spellings", "a;-0.0\nb;05.0\n5\" pipe;1.0\n"},
		awkward{"a tie after a long sum", strings.Repeat("a;99.9\na;99.8\n", 100_000)},
	) {
		if err := everyStepMatchesOracle(t, a.rows); err != nil {
			t.Errorf("%s: %v", a.name, err)
		}
	}
}

func TestStepsOnRandomInputs(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		names := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("ab-.é東ｚ𝐳")), 1, 100, maxNameBytes), 1, 8).Draw(r, "names")
		var rows strings.Builder
		for _, tenths := range rapid.SliceOfN(rapid.IntRange(-999, 999), 1, 60).Draw(r, "values") {
			fmt.Fprintf(&rows, "%s;%.1f\n", rapid.SampledFrom(names).Draw(r, "name"), float64(tenths)/10)
		}
		if err := everyStepMatchesOracle(t, rows.String()); err != nil {
			r.Fatal(err)
		}
	})
}

func TestLadder(t *testing.T) {
	out, err := run(t, Options{Rows: 2000})
	if lines := regexp.MustCompile(`(?m)^ +\d+  .* ms .*×.*[█-▏]$`).FindAllString(out, -1); err != nil || len(lines) != 10 {
		t.Errorf("got %v and\n%s", err, out)
	}
	for n := 1; n <= 10; n++ {
		if out, err := run(t, Options{Show: n}); err != nil || !strings.Contains(out, fmt.Sprintf("// Step %d: %s.", n, ladder.Steps()[n-1].Idea)) {
			t.Errorf("--show %d gave %v and\n%s", n, err, out)
		}
	}
}

func TestOneStepWithProfile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cpu.prof")
	out, err := run(t, Options{Rows: 100, Step: 5, CPUProfile: path})
	if err != nil || !strings.Contains(out, "mmap") || strings.Count(out, " ms ") != 1 {
		t.Errorf("got %v and\n%s", err, out)
	}
	if profile, err := os.ReadFile(path); err != nil || !bytes.HasPrefix(profile, []byte("\x1f\x8b")) {
		t.Errorf("the profile starts %.8q, %v", profile, err)
	}
}

func TestUntidyFilesGiveTheCleanAnswer(t *testing.T) {
	const clean = "a;1.0\nb;-2.5\n"
	for _, rows := range []string{"a;1.0\r\nb;-2.5\r\n", "\ufeff" + clean, "a;1.0\nb;-2.5", "a;1.0\nb;-2.5\r", "# note\na;1.0\n\n \nb;-2.5\n"} {
		in, err := prepare(t.Context(), Options{File: writeInput(t, rows), Stderr: io.Discard}, t.TempDir())
		if text, _ := os.ReadFile(in.path); err != nil || string(text) != clean || in.answer != oracle(clean) {
			t.Errorf("%q became %q with answer %q, %v", rows, text, in.answer, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	file := func(rows string) Options { return Options{File: writeInput(t, rows)} }
	good := writeInput(t, "a;1.0\n")
	for want, opts := range map[string]Options{
		"has no rows":                    file("\n"),
		"m.txt:2: the row has no semi":   file("a;1.0\nb,2.0\n"),
		"m.txt:1: the value is not":      file("a;1.25\n"),
		"m.txt:1: the name has 101":      file(strings.Repeat("n", 101) + ";1.0\n"),
		"m.txt:1: the row is not UTF-8":  file("caf\xe9;1.0\n"),
		"m.txt:1: the name starts with":  file("\"a\";1.0\n"),
		"m.txt:1: the line is far too":   file(strings.Repeat("n", 1e5)),
		"not an ordinary file":           {File: t.TempDir()},
		"no step 11":                     {Step: 11},
		"no step -1":                     {Show: -1},
		"not the input":                  {File: good, CPUProfile: good},
		"no shell runs this command":     {Against: "cat {} | sort"},
		"check its quotes":               {Against: "cat 'open"},
		"executable file not found in $": {Against: "no-such-program"},
	} {
		if out, err := run(t, opts); err == nil || !strings.Contains(err.Error(), want) || out != "" {
			t.Errorf("got %v and %q, want an error with %q", err, out, want)
		}
	}
}

func TestChangedFileIsNoPanic(t *testing.T) {
	path := writeInput(t, "a;1.0\ncut sh")
	for _, step := range ladder.Steps()[:8] {
		if err := step.Solve(t.Context(), io.Discard, path); err == nil {
			t.Errorf("%s gave no error", step.Idea)
		}
	}
}

func TestAgainst(t *testing.T) {
	out, err := run(t, Options{Rows: 100, Against: studentCommand("none") + " {}"})
	if err != nil || !strings.Contains(out, "your program") || !strings.Contains(out, "vector kernel") {
		t.Errorf("a right program gave %v and\n%s", err, out)
	}
	out, err = run(t, Options{Rows: 100, Against: studentCommand("loses-signs")})
	if err == nil || !strings.Contains(out, `FAIL  every shape of number: "c" has min 1.2, expected -1.2`) {
		t.Errorf("a wrong program gave %v and\n%s", err, out)
	}
}

func TestFaultyPrograms(t *testing.T) {
	runStudent := func(ctx context.Context, flaw string) error {
		p, err := parseProgram(studentCommand(flaw))
		if err != nil {
			t.Fatal(err)
		}
		return p.runOn(ctx, filepath.Join(t.TempDir(), "m.txt"), "a;1.0\nb;2.0\n")
	}
	for flaw, want := range map[string]string{
		"loses-a-row": `"a" is missing`,
		"crashes":     `exit status 7; standard error ends "out of \x1b[31mluck"`,
		"babbles":     "far longer than the answer",
	} {
		if err := runStudent(t.Context(), flaw); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a program that %s gave %v, want %s", flaw, err, want)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := runStudent(ctx, "hangs"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a program that hangs gave %v", err)
	}
}

func TestCheckAnswer(t *testing.T) {
	const a, b = "a, z=1.0/2.0/3.0", "b=0.0/0.0/0.0"
	const right = "{" + a + ", " + b + "}\n"
	if err := checkAnswer("{"+a+", "+b+"}\r\n", right); err != nil {
		t.Error(err)
	}
	for answer, want := range map[string]string{
		"":                                    "nothing was printed",
		"a 1 2 3":                             "expected {name=",
		"{" + a + "}":                         `"b" is missing`,
		"{" + a + ", " + a + "}":              `"a, z" is printed twice`,
		"{" + a + ", b=0.0/-0.0/0.0}":         `"b" has mean -0.0, expected 0.0`,
		"{" + b + ", " + a + "}":              `"a, z" should come before "b"`,
		"{" + a + "," + b + "}":               "not the text around them",
		"{" + a + ", " + b + ", c=1/NaN/1e3}": `"c" is not in the input`,
	} {
		if err := checkAnswer(answer, right); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", answer, err, want)
		}
	}
}

func FuzzCheckAnswer(f *testing.F) {
	const right = "{a=1.0/2.0/3.0, b=0.0/0.0/0.0}"
	f.Add(right)
	f.Add("{b=0.0/0.0/0.0,a=1/2/3, =}")
	f.Fuzz(func(t *testing.T, answer string) {
		if err := checkAnswer(answer, right); (err == nil) != (strings.TrimSpace(answer) == right) {
			t.Errorf("%q gave %v", answer, err)
		}
	})
}

func FuzzParseRow(f *testing.F) {
	for _, row := range []string{"a;1.0", "é;-12.3", "a;1", "a;;1.0", "a;-.5", "a;100.0"} {
		f.Add(row)
	}
	form := regexp.MustCompile(`^([^;"\p{Cc}][^;\p{Cc}]*);(-?\d\d?\.\d)$`)
	f.Fuzz(func(t *testing.T, row string) {
		name, tenths, err := parseRow([]byte(row))
		match := form.FindStringSubmatch(row)
		if valid := match != nil && len(match[1]) <= maxNameBytes && strings.ToValidUTF8(row, "") == row; valid != (err == nil) {
			t.Fatalf("%q gave %v", row, err)
		}
		if err == nil {
			if value, _ := strconv.ParseFloat(match[2], 64); string(name) != match[1] || float64(tenths)/10 != value {
				t.Errorf("%q gave %q and %d", row, name, tenths)
			}
		}
	})
}
