package eval

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/times"
)

// NoTime is a missing time.
var NoTime = times.Instant{Nanos: -1}

// Instants compiles e as a time. The caller may change the column.
func (p *Program) Instants(e *syntax.Expr) Instants {
	c, isChoice := choiceOf(e)
	switch t := TypeOf(e); {
	case t == Condition:
		p.Fail(e, "a time is needed here, not a condition")
	case isChoice:
		return p.chooseInstants(c)
	case t == Time:
		if f, ok := p.function(e); ok {
			return f.instants(p, e)
		}
	case e.Op == syntax.Text || e.Op == syntax.Number:
		return p.fixedTime(e)
	default:
		return p.readAnyTimes(e, times.NewParser(p.Zone))
	}
	return nil
}

func (p *Program) fixedTime(e *syntax.Expr) Instants { return p.repeatTime(p.span(e).Start) }

func (p *Program) repeatTime(t times.Instant) Instants {
	var out []times.Instant
	return func() []times.Instant {
		out = batch.Sized(out, p.rows)
		for row := range out {
			out[row] = t
		}
		return out
	}
}

// readAnyTimes reads times that have no format.
func (p *Program) readAnyTimes(e *syntax.Expr, parser *times.Parser) Instants {
	source := p.Texts(e)
	if e.Op == syntax.Field {
		p.TimeFields = append(p.TimeFields, e.Field)
	}
	if w := p.checkOf(e, 0); w != nil && w.place >= 0 {
		source = w.notingTimes(source, parser)
	}
	return p.parseTimes(e, source, parser.Parse)
}

func (p *Program) readTimes(e *syntax.Expr, parse func([]byte) (times.Instant, error)) Instants {
	return p.parseTimes(e, p.Texts(e), parse)
}

func (p *Program) parseTimes(e *syntax.Expr, source Texts, parse func([]byte) (times.Instant, error)) Instants {
	var out []times.Instant
	return func() []times.Instant {
		cells := source()
		out = batch.Sized(out, p.rows)
		for row := 0; row < len(out); {
			cell, t := cells.Cell(row), NoTime
			same := 1
			if len(cell) > len("<none>") || !decimal.IsMissing(cell) {
				var err error
				if t, err = parse(cell); err != nil {
					t = NoTime
					p.fault(row, e, err)
				} else {
					same += column.Repeats(cells, row) // in a busy log, many rows running have one time
				}
			}
			for end := row + same; row < end; row++ {
				out[row] = t
			}
		}
		return out
	}
}

func (p *Program) writeTimes(source Instants, write func([]byte, times.Instant) []byte) Texts {
	return rewrite(p, source, func(dst []byte, instants []times.Instant, row int) []byte {
		if instants[row] == NoTime {
			return dst
		}
		return write(dst, instants[row])
	})
}

// Seconds compiles e as a time, and gives it as a number of seconds since 1970.
func (p *Program) Seconds(e *syntax.Expr) Numbers {
	source, out := p.Instants(e), p.newNumbers()
	return func() *column.Numbers {
		instants := source()
		out.Start(p.rows)
		for row, t := range instants {
			const nanosPlaces, reach = 9, column.Limit/1_000_000_000 - 1
			switch {
			case t == NoTime:
				out.SetMissing(row)
			case out.Scale == nanosPlaces && -reach < t.Sec && t.Sec < reach:
				nanos := t.Sec*1e9 + int64(t.Nanos)
				out.Ints[row], out.Bound = nanos, max(out.Bound, nanos, -nanos)
			case t.Nanos == 0:
				out.Set(row, decimal.New(t.Sec, 0))
			default:
				out.Set(row, decimal.New(t.Sec, 0).Add(decimal.New(int64(t.Nanos), 9)))
			}
		}
		return out
	}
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
	if len(e.Args) == 1 && (TypeOf(e.Args[0]) == Time || e.Args[0].Op == syntax.Text) {
		return p.Instants(e.Args[0])
	}
	if len(e.Args) == 1 {
		return p.readAnyTimes(e.Args[0], times.NewParser(p.Zone))
	}
	parser := setting(p, e.Args[1], func(format string) (*times.FormatParser, error) {
		parser, err := times.NewFormatParser(format, p.Zone, p.Written)
		if err == nil {
			parser.Year = p.Year
		}
		return parser, err
	})
	p.refuseIf(e.Args[1], times.CheckForReading(e.Args[1].Text))
	return p.readTimes(e.Args[0], parser.Parse)
}

func (p *Program) strftime(e *syntax.Expr) Texts {
	format := setting(p, e.Args[1], func(format string) (*times.Formatter, error) { return times.NewFormatter(format, p.Zone) })
	p.refuseIf(e.Args[1], times.CheckForWriting(e.Args[1].Text, p.Zone.String()))
	return p.writeTimes(p.Instants(e.Args[0]), format.Append)
}

func (p *Program) refuseIf(e *syntax.Expr, slip error) {
	if slip != nil {
		p.refuse(e, "%v", slip)
	}
}

// orderTimes puts the times of e in order with a quoted one. It makes a bad row of a time within a quoted
// period if that decides the answer: in SQL, noon on 31 March is not <= '2026-03-31', and to most people it is.
func (p *Program) orderTimes(e *syntax.Expr, source Instants, quoted *syntax.Expr, v *truthTable) Numbers {
	bound := p.span(quoted)
	var doubt error
	// People do write > '2026-03-01' for "after that midnight", but not so with a month.
	isLong := bound.Unit == "month" || bound.Unit == "year"
	if bound.IsPeriod && (v.is(syntax.Le) || v.is(syntax.Gt) && isLong) && !p.Lenient {
		doubt = withinPeriod(quoted.Text, bound, cmp.Or(p.Zone, time.UTC), v.is(syntax.Le))
	}
	return p.truths(func(truths []int64) {
		for row, t := range source() {
			switch order := t.Compare(bound.Start); {
			case t == NoTime:
				truths[row] = column.Missing
			case doubt != nil && t.Sec < bound.End.Sec && order > 0:
				truths[row] = p.settle(row, e, verdict{err: doubt})
			default:
				truths[row] = v[1+order]
			}
		}
	})
}

func withinPeriod(written string, period times.Span, zone *time.Location, isUpTo bool) error {
	op, withAll, withNone := ">", written, times.Spell(period.End.Sec, zone)
	advice := ">="
	if isUpTo {
		op, advice, withAll, withNone = "<=", "<", withNone, withAll
	}
	return fmt.Errorf("this time is within '%[1]s', so x %[2]s '%[1]s' may or may not hold: write x %[3]s '%[4]s' to take in all of that, or x %[3]s '%[5]s' for none of it",
		written, op, advice, withAll, withNone)
}
