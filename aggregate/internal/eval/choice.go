package eval

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/value"
)

// A choice gives the first of two branches where its condition holds or, if it has
// none, where that branch is present. It passes on to both whatever type is wanted
// of it, so that sum(coalesce(a, b)) reads a just as sum(a) does.
type choice struct{ condition, first, second *syntax.Expr }

func ifBranches(e *syntax.Expr) choice { return choice{e.Args[0], e.Args[1], e.Args[2]} }

func coalesceBranches(e *syntax.Expr) choice {
	of := func(args []*syntax.Expr) *syntax.Expr {
		switch len(args) {
		case 0:
			return &syntax.Expr{Op: syntax.Null}
		case 1:
			return args[0]
		}
		return &syntax.Expr{Op: syntax.Call, Text: e.Text, Args: args, Pos: e.Pos}
	}
	half := len(e.Args) / 2 // so that a long list makes a shallow tree
	return choice{nil, of(e.Args[:half]), of(e.Args[half:])}
}

// choiceOf returns the choice that e is, if it is one.
func choiceOf(e *syntax.Expr) (c choice, ok bool) {
	if f, ok := called(e); ok && f.branches != nil {
		return f.branches(e), true
	}
	return c, false
}

// isNothing says whether e is null or the empty text.
func isNothing(e *syntax.Expr) bool {
	return e.Op == syntax.Null || e.Op == syntax.Text && e.Text == ""
}

// outcomes lists the expressions that c may give, through the choices within it.
func (c choice) outcomes() (all []*syntax.Expr) {
	for _, branch := range []*syntax.Expr{c.first, c.second} {
		if inner, ok := choiceOf(branch); ok {
			all = append(all, inner.outcomes()...)
		} else if !isNothing(branch) {
			all = append(all, branch)
		}
	}
	return all
}

// gives returns the type that the outcomes ask for, unless some quoted text among them is not of it.
func (c choice) gives() Type {
	var has [Condition + 1]bool
	var quoted []string
	for _, e := range c.outcomes() {
		switch {
		case isFlag(e):
			has[Condition] = true
		case e.Op == syntax.Text:
			quoted = append(quoted, e.Text)
		default:
			has[TypeOf(e)] = true
		}
	}
	allQuotedAre := func(k value.Kind) bool {
		return !slices.ContainsFunc(quoted, func(text string) bool { return quotedKind(text) != k })
	}
	switch {
	case has[Time] && allQuotedAre(value.Time):
		return Time
	case has[Number] && allQuotedAre(value.Number):
		return Number
	case has[Condition] && len(quoted) == 0:
		return Condition
	}
	return Text
}

// apparentTypeOfBranches is Seems for what is not a field. A choice among fields holds what they do.
func (p *Program) apparentTypeOfBranches(e *syntax.Expr) Type {
	c, ok := choiceOf(e)
	if t := TypeOf(e); !ok || t != Text {
		return t
	}
	seems := Text
	for _, outcome := range c.outcomes() {
		seems = max(seems, p.Seems(outcome))
		if outcome.Op == syntax.Text && value.KindOf(outcome.Text) == value.Time {
			seems = Time
		}
	}
	return seems
}

// branches is what choose needs to know of a type of column.
type branches[C any] struct {
	compile func(*syntax.Expr) func() C
	present func(takesFirst []bool, first C)
	merge   func(takesFirst []bool, first, second C) C
}

// choose computes both branches for every row, and forgets the faults of the one not taken.
func choose[C any](p *Program, c choice, b branches[C]) func() C {
	var condition Numbers
	if c.condition != nil {
		condition = p.test(c.condition)
	}
	first, second := b.compile(c.first), b.compile(c.second)
	var takesFirst []bool
	return func() C {
		takesFirst = batch.Sized(takesFirst, p.rows)
		var x C
		if condition == nil {
			x = first()
			b.present(takesFirst, x)
		} else {
			for row, holds := range condition().Ints {
				takesFirst[row] = holds == 1
			}
			earlier := len(p.Faults)
			x = first()
			p.dropFaults(earlier, func(row int) bool { return !takesFirst[row] })
		}
		earlier := len(p.Faults)
		y := second()
		p.dropFaults(earlier, func(row int) bool { return takesFirst[row] })
		return b.merge(takesFirst, x, y)
	}
}

// dropFaults drops the faults of some rows, among those found since there were so many.
func (p *Program) dropFaults(earlier int, isExcused func(row int) bool) {
	standing := slices.DeleteFunc(p.Faults[earlier:], func(f Fault) bool { return isExcused(f.Row) })
	p.Faults = p.Faults[:earlier+len(standing)]
}

// chooseNumbers compiles a choice whose branches compile gives as numbers or as conditions.
func (p *Program) chooseNumbers(c choice, compile func(*syntax.Expr) Numbers) Numbers {
	return p.pickNumbers(c, func(e *syntax.Expr) Numbers {
		switch {
		case isNothing(e):
			return p.noNumbers()
		case isFlag(e):
			return p.test(e)
		}
		return compile(e)
	})
}

func (p *Program) pickNumbers(c choice, compile func(*syntax.Expr) Numbers) Numbers {
	out := p.newNumbers()
	return choose(p, c, branches[*column.Numbers]{
		compile: func(e *syntax.Expr) func() *column.Numbers { return compile(e) },
		present: func(takesFirst []bool, first *column.Numbers) {
			for row, v := range first.Ints {
				takesFirst[row] = v != column.Missing
			}
		},
		merge: func(takesFirst []bool, a, b *column.Numbers) *column.Numbers {
			out.Pick(takesFirst, a, b)
			return out
		},
	})
}

// noNumbers compiles null as a number or a condition.
func (p *Program) noNumbers() Numbers {
	return p.truths(func(truths []int64) {
		for row := range truths {
			truths[row] = column.Missing
		}
	})
}

func (p *Program) chooseInstants(c choice) Instants {
	return choose(p, c, branches[[]times.Instant]{
		compile: func(e *syntax.Expr) func() []times.Instant {
			if isNothing(e) {
				return p.repeatTime(NoTime)
			}
			return p.Instants(e)
		},
		present: func(takesFirst []bool, first []times.Instant) {
			for row, t := range first {
				takesFirst[row] = t != NoTime
			}
		},
		merge: func(takesFirst []bool, a, b []times.Instant) []times.Instant {
			for row, takes := range takesFirst {
				if takes {
					b[row] = a[row]
				}
			}
			return b
		},
	})
}

// chooseTexts compiles a choice whose branches compile gives as text.
// For the first branch of coalesce, present does, and leaves out what "is null" finds.
func (p *Program) chooseTexts(c choice, compile, present func(*syntax.Expr) Texts) Texts {
	var out column.Texts
	return choose(p, c, branches[*batch.Column]{
		compile: func(e *syntax.Expr) func() *batch.Column {
			switch word, _ := literal(e); {
			case isFlag(e):
				return p.repeat(func() string { return word })
			case e == c.first && c.condition == nil:
				return present(e)
			}
			return compile(e)
		},
		present: func(takesFirst []bool, first *batch.Column) {
			for row, length := range first.Lens {
				takesFirst[row] = length > 0
			}
		},
		merge: func(takesFirst []bool, a, b *batch.Column) *batch.Column {
			from := [2]*batch.Column{b, a}
			out.Start(p.rows)
			for row, takes := range takesFirst {
				out.Copy(from[truth(takes)], row)
				out.EndCell()
			}
			return out.Column()
		},
	})
}
