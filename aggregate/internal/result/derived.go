package result

import (
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/times"
)

// Each stage sorts the groups once more, and each earlier bucket is one more reader of them.
const maxStages, maxEarlierBuckets = 16, 100

// Stages implements [blocks.Plan].
func (p *Plan) Stages() (stages [][]blocks.Derived) {
	for i, slot := range p.Slots {
		if slot.How == 0 {
			continue
		}
		for len(stages) < slot.stage {
			stages = append(stages, nil)
		}
		slot.Slot = i
		stages[slot.stage-1] = append(stages[slot.stage-1], slot.Derived)
	}
	return stages
}

// derivation returns how the statistic that e calls is derived from other groups, or zero.
func derivation(e *syntax.Expr) blocks.Derivation {
	if e.Op != syntax.Call {
		return 0
	}
	s, _ := stat.Find(e.Text)
	return s.Derivation
}

// derived resolves a call of share, running or previous.
func (r *resolver) derived(e *syntax.Expr) (resolved *syntax.Expr, err error) {
	p, how := r.plan, derivation(e)
	r.statistics++
	if len(e.Args) != 1 && (how != blocks.Earlier || len(e.Args) != 2) {
		return nil, r.fail(e, "%[1]s takes one statistic, as in %[1]s(count)", e.Text)
	}
	inner := &resolver{plan: p, source: r.source, seesColumns: r.seesColumns, nested: true}
	of, err := inner.resolve(e.Args[0])
	if r.added = append(r.added, inner.added...); err != nil {
		return nil, err
	}
	if how != blocks.Earlier {
		of = p.withZeroTerms(of)
	}
	if how == blocks.Sum {
		whole := p.formulaSlot(how, Formula{of, r.source})
		if p.dependencies(of).hasShare {
			return nil, r.fail(e, "there is no share of a share")
		}
		return r.withinLimits(e, operation(syntax.Div, e.Pos, of, slotExpr(whole, e.Pos)))
	}

	key, buckets, err := p.TimeBucket()
	switch {
	case err != nil:
		return nil, r.fail(e, "%s needs exactly one key in --by that is a bucket, such as bucket(time,'1h')", e.Text)
	case inner.statistics == 0:
		return nil, r.fail(e, "%[1]s takes a statistic, as in %[1]s(count)", e.Text)
	case how == blocks.Running:
		if part := p.partThatDoesNotAdd(of); part != "" {
			return nil, r.fail(e, "running is a sum over the buckets so far, and %s does not add up: it takes counts, sums and shares, and the mean so far is running(sum(x)) / running(count(x))", part)
		}
		return r.withinLimits(e, slotExpr(p.formulaSlot(how, Formula{of, r.source}), e.Pos))
	}
	if other := p.dependentKey(key); other != nil {
		return nil, r.fail(e, "%s looks for the same other keys in an earlier bucket, but %s is made from the same time; group by only one of them", e.Text, other.Name)
	}
	back := shift{plan: p, bucket: key}
	if len(e.Args) == 2 {
		if e.Args[1].Op != syntax.Text {
			return nil, r.fail(e.Args[1], "how long before goes in quotes, as in %s(count, '7d')", e.Text)
		}
		if back.lag, err = buckets.Lag(e.Args[1].Text); err != nil {
			return nil, r.fail(e.Args[1], "%v", err)
		}
	}
	return r.withinLimits(e, back.formula(of))
}

// withZeroTerms takes a sum of nothing as zero where it is a term of a formula. Otherwise a group with only
// debits would have no sum(credit) - sum(debit), and its debits would be left out when groups are added up.
func (p *Plan) withZeroTerms(e *syntax.Expr) *syntax.Expr {
	switch {
	case !eval.IsArithmetic(e):
		return e
	case e.Op != syntax.Add && e.Op != syntax.Sub:
		return mapArgs(e, p.withZeroTerms)
	}
	return mapArgs(e, p.withZeroSums)
}

// partThatDoesNotAdd names what keeps the sum of a formula over some buckets from being its value
// for them together, or returns "". The sum of a condition counts buckets, whatever it tests.
func (p *Plan) partThatDoesNotAdd(e *syntax.Expr) string {
	if slot := slotOf(e); slot >= 0 {
		switch origin := p.origin(slot); {
		case origin.Stat != nil && !origin.Stat.Adds:
			return origin.Stat.Name
		case origin.isComputed():
			return origin.notAdding
		}
		return ""
	}
	if eval.TypeOf(e) == eval.Condition {
		return ""
	}
	for _, arg := range e.Args {
		if part := p.partThatDoesNotAdd(arg); part != "" {
			return part
		}
	}
	if e.Op == syntax.Div {
		for slot := range slotsOf(e.Args[1]) {
			if p.origin(slot).How != blocks.Sum {
				return "a ratio of statistics"
			}
		}
	}
	return ""
}

func (r *resolver) withinLimits(call, resolved *syntax.Expr) (*syntax.Expr, error) {
	switch {
	case r.plan.dependencies(resolved).stage > maxStages:
		return nil, r.fail(call, "this is over the limit of %d levels of share, previous and running within each other", maxStages)
	case len(r.plan.earlierBuckets) > maxEarlierBuckets:
		return nil, r.fail(call, "this is over the limit of %d earlier buckets that one row may read", maxEarlierBuckets)
	}
	return resolved, nil
}

// dependencies say what must be worked out before a slot or a formula can be.
type dependencies struct {
	stage    int // the last one that it needs, counted from 1
	hasShare bool

	notAdding string // of a computed slot, see [Plan.partThatDoesNotAdd]; kept, as formulas share slots many times over
}

func (p *Plan) dependencies(e *syntax.Expr) (all dependencies) {
	for slot := range slotsOf(e) {
		d := p.Slots[slot].dependencies
		all = dependencies{stage: max(all.stage, d.stage), hasShare: all.hasShare || d.hasShare}
	}
	return all
}

// formulaSlot returns the slot that adds up a formula in some way or, for no derivation, just computes it.
func (p *Plan) formulaSlot(how blocks.Derivation, f Formula) int {
	slot := Slot{Derived: blocks.Derived{How: how}, Formula: &f, dependencies: p.dependencies(f.Expr)}
	if how != 0 {
		slot.stage++
	}
	slot.hasShare, slot.notAdding = slot.hasShare || how == blocks.Sum, p.partThatDoesNotAdd(f.Expr)
	return p.slot(fmt.Sprint("derivation ", how, " of ", f.Expr), slot)
}

// A shift moves formulas to an earlier bucket. It does so slot by slot, and not by looking
// up a formula's value there, so that mean(x) - previous(mean(x)) is still rounded only
// once, and a bucket with no rows needs no group.
type shift struct {
	plan   *Plan
	bucket int // the key
	lag    times.Lag
}

// formula returns e in the earlier bucket, or missing if there is no such bucket.
func (s shift) formula(e *syntax.Expr) *syntax.Expr {
	if len(e.Args) == 0 || eval.IsArithmetic(e) { // a missing slot makes these missing
		return mapArgs(s.leaf(e), s.formula)
	}
	// Anything else, such as coalesce, might make a value of missing slots.
	none := operation(syntax.IsNull, e.Pos, slotExpr(s.slot(s.bucket), e.Pos))
	return &syntax.Expr{Op: syntax.Call, Text: "if", Pos: e.Pos, Args: []*syntax.Expr{none, operation(syntax.Null, e.Pos), s.leaves(e)}}
}

func (s shift) leaves(e *syntax.Expr) *syntax.Expr { return mapArgs(s.leaf(e), s.leaves) }

func (s shift) leaf(e *syntax.Expr) *syntax.Expr {
	if slot := slotOf(e); slot >= 0 {
		return slotExpr(s.slot(slot), e.Pos)
	}
	return e
}

// slot returns the slot that holds another's value in the earlier bucket.
func (s shift) slot(of int) int {
	p, from := s.plan, s.plan.Slots[of]
	shifted := Slot{Derived: blocks.Derived{How: blocks.Earlier, From: of, FromHow: from.How, Lags: []times.Lag{s.lag}}, dependencies: from.dependencies}
	name := fmt.Sprint("slot ", of, " before ", s.lag)
	if known, ok := p.slotNamed[name]; ok {
		return known
	}
	switch {
	case from.isComputed():
		shifted = Slot{Formula: &Formula{s.formula(from.Formula.Expr), from.Formula.Source}}
		shifted.dependencies = p.dependencies(shifted.Formula.Expr)
		shifted.notAdding = from.notAdding
		return p.slot(name, shifted)
	case from.How == blocks.Earlier:
		shifted.From, shifted.FromHow, shifted.Lags = from.From, from.FromHow, slices.Concat(shifted.Lags, from.Lags)
	default:
		shifted.stage++
	}
	p.earlierBuckets[fmt.Sprint(shifted.Lags)] = true
	return p.slot(name, shifted)
}

// reference returns what a use of an earlier column's name stands for. A short formula is
// written out, so that its quotients stay exact. A long one gets a slot, as otherwise
// columns that each name the last one twice would double in size every time.
func (p *Plan) reference(f Formula, pos int) *syntax.Expr {
	const longestWrittenOut = 100
	if size(f.Expr) <= longestWrittenOut {
		written := *f.Expr
		written.Pos = pos
		return &written
	}
	slot := slotExpr(p.formulaSlot(0, f), pos)
	if eval.TypeOf(f.Expr) == eval.Condition { // its slot holds it as text
		return operation(syntax.Eq, pos, slot, &syntax.Expr{Op: syntax.Text, Text: "true", Pos: pos})
	}
	return slot
}
