package result

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/typed"
)

// CompileColumns implements [blocks.Plan].
func (p *Plan) CompileColumns(slots []typed.Kind) (blocks.Step, error) {
	formulas := make([]Formula, len(p.Keys))
	for i := range formulas {
		formulas[i].Expr = slotExpr(i, 0)
	}
	return p.compile(slots, append(formulas, p.Outputs...), false)
}

// CompileTerms implements [blocks.Plan].
func (p *Plan) CompileTerms(places []int, slots []typed.Kind) (blocks.Step, error) {
	var terms []Formula
	for _, place := range places {
		term := p.Slots[place].Formula
		terms = append(terms, Formula{asNumber(term.Expr), term.Source})
	}
	return p.compile(slots, terms, true)
}

// An evaluator computes formulas from pages of slots. It is for one goroutine.
type evaluator struct {
	program

	// Quotients that other formulas will read keep more digits than a float64 does,
	// so that three thirds add up to one.
	unrounded bool
	plan      *Plan

	steps []func(slots *typed.Page) *typed.Column
	page  typed.Page
}

func (p *Plan) compile(slots []typed.Kind, formulas []Formula, unrounded bool) (blocks.Step, error) {
	return p.afterComputed(slots, formulas, func(slots []typed.Kind) (blocks.Step, error) {
		return p.evaluator(slots, formulas, unrounded)
	})
}

func (p *Plan) evaluator(slots []typed.Kind, formulas []Formula, unrounded bool) (blocks.Step, error) {
	e := &evaluator{program: p.newProgram(slots), unrounded: unrounded, plan: p, page: typed.Page{Zone: p.Zone}}
	e.Lenient = p.Saved // but not in conditions, which are given anew
	var kinds []typed.Kind
	for _, f := range formulas {
		kind, step := e.compile(f)
		if err := e.mistake(f); err != nil {
			return blocks.Step{}, err
		}
		kinds, e.steps = append(kinds, kind), append(e.steps, step)
	}
	return blocks.Step{Kinds: kinds, Apply: e.evaluate}, nil
}

// evaluate returns a page with a column for each formula. It may share memory with the slots.
func (e *evaluator) evaluate(slots *typed.Page) (*typed.Page, error) {
	e.load(slots)
	e.page.Columns, e.page.Rows = e.page.Columns[:0], slots.Rows
	for _, step := range e.steps {
		e.page.Columns = append(e.page.Columns, *step(slots))
	}
	return &e.page, e.fault("a statistic")
}

func (e *evaluator) compile(f Formula) (typed.Kind, func(*typed.Page) *typed.Column) {
	if slot := slotOf(f.Expr); slot >= 0 && !e.needsRounding(slot) {
		return e.slots[slot], func(slots *typed.Page) *typed.Column { return &slots.Columns[slot] }
	}
	bound := e.bind(f.Expr)
	kind := kindOf(eval.TypeOf(bound))
	var fill func(out *typed.Column)
	switch kind {
	case typed.Number:
		kind, fill = e.numbers(bound, e.isInexact(f.Expr))
	case typed.Time:
		seconds := e.Seconds(bound)
		fill = func(out *typed.Column) { appendNumbers(out, seconds(), false) }
	default:
		texts := e.Texts(bound)
		fill = func(out *typed.Column) {
			cells := texts()
			for row := range cells.Lens {
				out.AppendText(cells.Cell(row))
			}
		}
	}
	var out typed.Column
	return kind, func(*typed.Page) *typed.Column {
		out.Reset(kind)
		fill(&out)
		return &out
	}
}

// needsRounding says whether a slot holds quotients that were left unrounded.
func (e *evaluator) needsRounding(slot int) bool {
	return e.slots[slot] == typed.Float && e.plan.origin(slot).Formula != nil
}

// numbers compiles a formula that gives numbers. They are exact until they are
// rounded once to a float64, if there is a quotient.
func (e *evaluator) numbers(bound *syntax.Expr, isInexact bool) (typed.Kind, func(*typed.Column)) {
	dividend, divisor := eval.Fraction(bound)
	if e.unrounded && divisor != nil {
		dividend, divisor = operation(syntax.Div, bound.Pos, dividend, divisor), nil
	}
	over := e.Numbers(dividend)
	if divisor == nil {
		kind := typed.Number
		if isInexact {
			kind = typed.Float
		}
		return kind, func(out *typed.Column) { appendNumbers(out, over(), kind == typed.Float && !e.unrounded) }
	}
	under := e.Numbers(divisor)
	return typed.Float, func(out *typed.Column) {
		a, b := over(), under()
		for row := range a.Ints {
			if a.Ints[row] == column.Missing || b.Ints[row] == column.Missing {
				out.AppendMissing()
			} else {
				out.AppendQuotient(a.At(row), b.At(row))
			}
		}
	}
}

func appendNumbers(out *typed.Column, n *column.Numbers, rounded bool) {
	for row, v := range n.Ints {
		switch {
		case v == column.Missing:
			out.AppendMissing()
		case v != column.Wide:
			out.AppendScaled(v, n.Scale)
		case rounded:
			out.AppendQuotient(n.At(row).Mul(two), two) // a quotient by one would be left as it is
		default:
			out.AppendNumber(n.At(row))
		}
	}
}

var two = decimal.New(2, 0)

// CompileCondition implements [blocks.Plan].
func (p *Plan) CompileCondition(c blocks.Condition, slots []typed.Kind) (blocks.Step, error) {
	return p.afterComputed(slots, []Formula{*p.conditions[c]}, func(computed []typed.Kind) (blocks.Step, error) {
		return p.filter(c, computed)
	})
}

func (p *Plan) filter(c blocks.Condition, slots []typed.Kind) (blocks.Step, error) {
	filter, kept := p.newProgram(slots), typed.Page{Zone: p.Zone}
	filter.filters = true
	holds := filter.Condition(filter.bind(p.conditions[c].Expr))
	keep := func(page *typed.Page) (*typed.Page, error) {
		filter.load(page)
		kept.Reset(slots)
		for row, truth := range holds().Ints {
			if truth == 1 {
				kept.AppendRow(page, row)
			}
		}
		return &kept, filter.fault(c.String())
	}
	return blocks.Step{Kinds: slots, Apply: keep}, filter.mistake(*p.conditions[c])
}

// A program shows pages of slots to the evaluator of rows, as if they were batches.
type program struct {
	eval.Program
	slots   []typed.Kind
	filters bool // it only compares, and prints no cell

	batch  batch.Batch
	inputs []input      // by field
	doubts []eval.Fault // numbers of the current page that are needed, and in doubt
}

type input struct {
	texts   column.Texts
	decoded batch.Decoded
}

func (p *Plan) newProgram(slots []typed.Kind) program {
	// Nothing about these fields is a guess, so a cell that cannot be read is a fault.
	columns := make([]content.Column, int(parts)*len(slots))
	for i := range columns {
		columns[i] = content.Column{Name: slotExpr(i, 0).Field.String(), SeenAll: true}
	}
	settings := eval.Settings{Kernel: kernel.Portable, Seed: 1, Zone: p.Zone, Now: p.Now, OfGroups: true, Columns: columns}
	return program{Program: eval.Program{Settings: settings}, slots: slots}
}

func (p *program) mistake(f Formula) error {
	if p.Err == nil {
		return nil
	}
	return &syntax.Error{Source: f.Source, Pos: min(p.Err.Pos, len(f.Source)), Msg: p.Err.Msg}
}

// fault returns the fault with the least message, so that it does not depend on the order of the groups.
func (p *program) fault(where string) error {
	faults := p.Faults
	if len(p.doubts) > 0 {
		faults = p.doubts
	}
	if len(faults) == 0 {
		return nil
	}
	least := slices.MinFunc(faults, func(a, b eval.Fault) int { return strings.Compare(a.Err.Error(), b.Err.Error()) })
	return fmt.Errorf("%s cannot be computed for some group: %w", where, least.Err)
}

func (p *program) load(page *typed.Page) {
	if len(p.inputs) < len(p.Fields) {
		p.inputs, p.batch.Columns = make([]input, len(p.Fields)), make([]batch.Column, len(p.Fields))
		p.Evidence = make([]content.Set, len(p.Fields))
	}
	p.batch.Starts, p.batch.Ends = batch.Sized(p.batch.Starts, page.Rows), batch.Sized(p.batch.Ends, page.Rows)
	p.doubts = p.doubts[:0]
	for i, f := range p.Fields {
		in := &p.inputs[i]
		slot, part := (f.Position-1)%len(p.slots), part((f.Position-1)/len(p.slots))
		c := &page.Columns[slot]
		in.texts.Start(page.Rows)
		decode := f.Numeric && part != whole && c.Kind != typed.Text
		if decode {
			in.decode(c, part)
		}
		odd := in.decoded.Odd
		for row := range page.Rows {
			if !decode || len(odd) > 0 && odd[0] == uint32(row) {
				in.texts.Buffer, odd = appendPart(in.texts.Buffer, page, row, slot, part), odd[min(len(odd), 1):]
			}
			if meaning, _ := c.Meaning(row); meaning == typed.InDoubt && part != spelled && (f.Numeric || part == number || p.filters) {
				p.doubts = append(p.doubts, eval.Fault{Row: row, Err: fmt.Errorf("the decimal mark of %q is in doubt: %s", c.Text(row), typed.DoubtAdvice)})
			}
			in.texts.EndCell()
		}
		p.batch.Columns[i] = *in.texts.Column()
		if decode {
			p.batch.Columns[i].Decoded = &in.decoded
		}
	}
	p.Forget()
	p.Load(&p.batch)
}

func appendPart(dst []byte, page *typed.Page, row, slot int, part part) []byte {
	switch c := &page.Columns[slot]; {
	case c.Kind == typed.Text:
		return appendText(dst, c, row, part)
	case part == whole || c.IsMissing(row):
		return c.Format(dst, row, page.Zone)
	case part == count:
		return strconv.AppendInt(dst, c.Count(row), 10)
	default:
		return c.Number(row).Append(dst)
	}
}

// appendText spells a cell so that the evaluator, which knows no decimal mark, reads it rightly.
func appendText(dst []byte, c *typed.Column, row int, part part) []byte {
	switch meaning, value := c.Meaning(row); {
	case part == spelled:
	case meaning == typed.MissingWord:
		return dst
	case meaning == typed.MarkedNumber, meaning == typed.MarkedKey, meaning == typed.Seconds && part == number:
		return value.Append(dst)
	}
	return append(dst, c.Text(row)...)
}

// decode brings numbers to one scale, and lists as odd those that must go as text.
func (in *input) decode(c *typed.Column, part part) {
	d := &in.decoded
	*d = batch.Decoded{Values: batch.Sized(d.Values, c.Len()), Odd: d.Odd[:0]}
	for row := range d.Values {
		if _, scale, _ := c.Scaled(row); part == number && scale <= column.MaxScale {
			d.Scale = max(d.Scale, scale)
		}
	}
	for row := range d.Values {
		v, scale, fits := c.Scaled(row)
		if part == count {
			v, scale = c.Count(row), 0
		}
		if fits = fits && scale <= d.Scale; fits {
			v, fits = column.Times(v, column.Pow10[d.Scale-scale])
		}
		if !fits {
			v, d.Odd = 0, append(d.Odd, uint32(row))
		}
		d.Values[row], d.Bound = v, max(d.Bound, v, -v)
	}
}
