package eval

import (
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
)

// NoTime is a missing time.
var NoTime = times.Instant{Nanos: -1}

// Instants compiles e as a time. The caller may change the column.
func (p *Program) Instants(e *syntax.Expr) Instants {
	switch t := TypeOf(e); {
	case t == Condition:
		p.Fail(e, "a time is needed here, not a condition")
	case t == Time:
		if f, ok := p.function(e); ok {
			return f.instants(p, e)
		}
	case e.Op == syntax.Text || e.Op == syntax.Number:
		return p.fixedTime(e)
	default:
		return p.readTimes(e, times.NewParser(p.Zone).Parse)
	}
	return nil
}

func (p *Program) fixedTime(e *syntax.Expr) Instants {
	t, err := times.NewParser(p.Zone).Parse([]byte(e.Text))
	if err != nil {
		p.Fail(e, "%v", err)
	}
	var out []times.Instant
	return func() []times.Instant {
		out = batch.Sized(out, p.rows)
		for row := range out {
			out[row] = t
		}
		return out
	}
}

func (p *Program) readTimes(e *syntax.Expr, parse func([]byte) (times.Instant, error)) Instants {
	source := p.Texts(e)
	var out []times.Instant
	return func() []times.Instant {
		cells := source()
		out = batch.Sized(out, p.rows)
		for row := 0; row < len(out); {
			cell, t := cells.Cell(row), NoTime
			same := 1
			if len(cell) > len("null") || !decimal.IsMissing(cell) {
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
			switch {
			case t == NoTime:
				out.SetMissing(row)
			case t.Nanos == 0:
				out.Set(row, decimal.New(t.Sec, 0))
			default:
				out.Set(row, decimal.New(t.Sec, 0).Add(decimal.New(int64(t.Nanos), 9)))
			}
		}
		return out
	}
}
