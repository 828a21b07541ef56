package eval

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
)

// A function is compiled by whichever of its last three fields suits what it gives.
type function struct {
	name, usage      string
	minArgs, maxArgs int
	gives            Type

	texts    func(*Program, *syntax.Expr) Texts
	numbers  func(*Program, *syntax.Expr) Numbers
	instants func(*Program, *syntax.Expr) Instants
}

func functions() []function {
	return []function{
		{"bucket", "bucket(time, '5m')", 2, 2, Time, nil, nil, (*Program).bucket},
		{"extract", "extract(text, 'REGEXP')", 2, 2, Text, (*Program).extract, nil, nil},
		{"floor", "floor(number)", 1, 1, Number, nil, (*Program).floor, nil},
		{"lower", "lower(text)", 1, 1, Text, (*Program).lower, nil, nil},
		{"ms", "ms(duration)", 1, 1, Number, nil, (*Program).milliseconds, nil},
		{"strftime", "strftime(time, '%H:%M')", 2, 2, Text, (*Program).strftime, nil, nil},
		{"time", "time(text) or time(text, '%d/%m/%Y')", 1, 2, Time, nil, nil, (*Program).parseTime},
	}
}

func findFunction(name string) (function, bool) {
	all := functions()
	if i := slices.IndexFunc(all, func(f function) bool { return f.name == name }); i >= 0 {
		return all[i], true
	}
	return function{}, false
}

// IsFunction says whether a function of rows has this name.
func IsFunction(name string) bool {
	_, ok := findFunction(name)
	return ok
}

// function checks a call.
func (p *Program) function(e *syntax.Expr) (function, bool) {
	f, ok := findFunction(e.Text)
	if !ok {
		var names []string
		for _, f := range functions() {
			names = append(names, f.name)
		}
		p.Fail(e, "%s is not a function of a row; those are %s", e.Text, strings.Join(names, ", "))
	} else if ok = f.minArgs <= len(e.Args) && len(e.Args) <= f.maxArgs; !ok {
		p.Fail(e, "%s is written %s", f.name, f.usage)
	}
	return f, ok
}

// setting builds something from an argument that must be a quoted string.
func setting[T any](p *Program, e *syntax.Expr, build func(string) (T, error)) T {
	if e.Op != syntax.Text {
		p.Fail(e, "this must be text in 'single quotes'")
	}
	built, err := build(e.Text)
	if err != nil {
		p.Fail(e, "%v", err)
	}
	return built
}

func (p *Program) bucket(e *syntax.Expr) Instants {
	buckets := setting(p, e.Args[1], func(width string) (*times.Bucket, error) { return times.NewBucket(width, p.Zone) })
	source := p.Instants(e.Args[0])
	return func() []times.Instant {
		instants := source()
		for row, t := range instants {
			if t != NoTime {
				instants[row] = times.Instant{Sec: buckets.Start(t.Sec)}
			}
		}
		return instants
	}
}

func (p *Program) parseTime(e *syntax.Expr) Instants {
	if len(e.Args) == 1 && TypeOf(e.Args[0]) == Time {
		return p.Instants(e.Args[0])
	}
	if len(e.Args) == 1 {
		return p.readTimes(e.Args[0], times.NewParser(p.Zone).Parse)
	}
	parser := setting(p, e.Args[1], func(format string) (*times.FormatParser, error) { return times.NewFormatParser(format, p.Zone) })
	return p.readTimes(e.Args[0], parser.Parse)
}

func (p *Program) strftime(e *syntax.Expr) Texts {
	format := setting(p, e.Args[1], func(format string) (*times.Formatter, error) { return times.NewFormatter(format, p.Zone) })
	return p.writeTimes(p.Instants(e.Args[0]), format.Append)
}

func (p *Program) floor(e *syntax.Expr) Numbers {
	return p.unary(e.Args[0], func(d decimal.Decimal) decimal.Decimal { return d.Floor() })
}

// milliseconds leaves the durations that need no conversion to the kernel that
// reads plain numbers, and parses the others one by one.
func (p *Program) milliseconds(e *syntax.Expr) Numbers {
	source, out := p.Texts(e.Args[0]), p.newNumbers()
	var numbers batch.Column
	var odd []uint32
	return func() *column.Numbers {
		cells := source()
		cutMilliseconds(&numbers, cells)
		odd = out.Decode(p.Kernel, &numbers, '.', odd)
		for _, row := range odd {
			p.readNumber(out, int(row), e.Args[0], cells.Cell(int(row)), times.Milliseconds)
		}
		return out
	}
}

// cutMilliseconds sets numbers to what comes before "ms" in each cell, or to
// nothing if the cell ends otherwise.
func cutMilliseconds(numbers, cells *batch.Column) {
	const unit = "ms"
	numbers.Text = cells.Text
	numbers.Resize(len(cells.Lens))
	copy(numbers.Starts, cells.Starts)
	for row := range numbers.Lens {
		cell := cells.Cell(row)
		size := len(cell) - len(unit)
		if size < 0 || string(cell[size:]) != unit {
			size = 0
		}
		numbers.Lens[row] = uint32(size)
	}
}

func (p *Program) lower(e *syntax.Expr) Texts {
	return rewrite(p, p.Texts(e.Args[0]), func(dst []byte, cells *batch.Column, row int) []byte {
		for cell := cells.Cell(row); len(cell) > 0; {
			r, size := utf8.DecodeRune(cell)
			if r == utf8.RuneError { // bytes.ToLower would make all such bytes alike
				dst = append(dst, cell[:size]...)
			} else {
				dst = utf8.AppendRune(dst, unicode.ToLower(r))
			}
			cell = cell[size:]
		}
		return dst
	})
}

// extract gives the first group of the match or, with no groups, all of it.
func (p *Program) extract(e *syntax.Expr) Texts {
	pattern := setting(p, e.Args[1], regexp.Compile)
	spans := remember(p, p.Texts(e.Args[0]), func(cell []byte) (span [2]uint32) {
		if match := pattern.FindSubmatchIndex(cell); match != nil {
			if match = match[min(2, len(match)-2):]; match[0] >= 0 {
				span = [2]uint32{uint32(match[0]), uint32(match[1] - match[0])}
			}
		}
		return span
	})
	var out batch.Column
	return func() *batch.Column {
		cells, found := spans()
		out.Text = cells.Text
		out.Resize(p.rows)
		for row, span := range found {
			out.Starts[row], out.Lens[row] = cells.Starts[row]+span[0], span[1]
		}
		return &out
	}
}

// matcher returns the quickest test that does what a regular expression does.
func matcher(source string) (func(cell []byte) bool, error) {
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	if text := []byte(source); regexp.QuoteMeta(source) == source && !bytes.ContainsRune(text, utf8.RuneError) {
		return func(cell []byte) bool { return bytes.Contains(cell, text) }, nil
	}
	return pattern.Match, nil
}
