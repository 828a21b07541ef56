package aggregate

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/fold"
	"github.com/rowfold/rowfold/aggregate/internal/result"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/reader"
)

// A Plan is a checked Query. It holds no state, and is safe for concurrent use.
type Plan struct {
	run *run
	opaque[partial.Plan]
}

func newPlan(r *run) *Plan {
	p := &Plan{run: r}
	handle.Set[partial.Plan](p, r)
	return p
}

// Compile checks a query. If there is an input, a key that is exactly the name of one of its fields
// needs no quotes, and Since and Until find their field there. The table of a join is
// read with the input's options, as [Query.LoadJoin] does. Mistakes match [ErrQuery].
func Compile(q Query, in *reader.Input) (*Plan, error) {
	if in == nil {
		return Recipe{Query: q}.Compile()
	}
	opened := handle.Get(in)
	if opened == nil {
		return nil, source.ErrNotOpen
	}
	if err := q.LoadJoin(opened.Options()); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(q.queries(), func(q Query) bool { return q.hasPeriod() && q.Time == "" }) {
		d, err := in.Describe()
		if err != nil {
			return nil, err
		}
		if q.Time, err = timeField(d); err != nil {
			return nil, fault.Query(fmt.Errorf("%s: %w", opened.About().Name, err))
		}
	}
	likely, _ := opened.Detect(source.Needs{Explore: true, Nulls: content.NewNulls(q.Nulls)}) // binding reports any fault
	return Recipe{Query: q, Names: likely.Facts().Names}.Compile()
}

// A Recipe is plain data that compiles to the same Plan again, in another process or a later release.
// Its Query depends on no input, no file and no clock.
type Recipe struct {
	Query
	Table *JoinedTable `json:"join,omitempty"`
	Names []string     `json:"names,omitempty"` // that keys may use with no quotes; in a Plan's own, the challenge's two columns
	Parts []Recipe     `json:"parts,omitempty"` // in a Plan's own, they stand for Several

	// AsOf is when a period ends that has no Until, and whose Since was counted from the clock, as 1h is.
	// It keeps out no row, but tells how far empty buckets go.
	AsOf time.Time `json:"asOf,omitzero"`

	// Saved says that the rows have been folded already, perhaps by a release that let more
	// queries pass. The Plan is then only for merging, and likely slips in its query are not refused.
	Saved bool `json:"-"`
}

// IsChallenge says whether r is for the default job.
func (r Recipe) IsChallenge() bool { return len(r.Parts) == 0 && r.Query.IsChallenge() }

// Recipe returns what makes p again.
func (p *Plan) Recipe() Recipe {
	if handle.Get(p) == nil {
		return Recipe{}
	}
	return p.run.recipe.clone()
}

// clone copies all but the text of a joined table, so that a caller may change a query and use it again.
func (r Recipe) clone() Recipe {
	for _, list := range []*[]string{&r.By, &r.Stats, &r.Nulls, &r.Unprinted, &r.Names} {
		*list = slices.Clone(*list)
	}
	if r.Table != nil {
		r.Table = new(*r.Table)
	}
	r.Parts = slices.Clone(r.Parts)
	for i, part := range r.Parts {
		r.Parts[i] = part.clone()
	}
	return r
}

// Compile makes the Plan.
func (r Recipe) Compile() (*Plan, error) {
	if r.Now.IsZero() {
		r.Now = time.Now()
	}
	if len(r.Several) > 0 || len(r.Parts) > 0 {
		return r.compileSeveral()
	}
	p, err := r.compileOne(nil)
	if err != nil {
		return nil, err
	}
	return newPlan(newRun(p.recipe, p)), nil
}

// compileOne compiles a single query. If it joins as one of the earlier ones does, they share the table.
func (r Recipe) compileOne(earlier []*plan) (*plan, error) {
	if r = r.clone(); r.Table != nil {
		r.Join, r.On = r.Table.Name, r.Table.On
	} else if (r.Join == "") != (r.On == "") || r.Join == "" && r.JoinText != nil {
		return nil, fault.Query(errors.New("a join needs both Join, which names its table, and On"))
	} else if err := r.LoadJoin(reader.Options{}); err != nil {
		return nil, err
	}
	p := &plan{recipe: Recipe{Query: r.Query, Table: r.Table, AsOf: r.AsOf}, onAsGiven: r.On, saved: r.Saved}
	if i := slices.IndexFunc(earlier, p.joinsAs); i >= 0 {
		p.shareJoin(earlier[i])
	} else if err := p.openJoin(r.Names); err != nil {
		return nil, err
	}
	names := r.Names
	if p.join != nil {
		names = p.withJoined(names)
	}
	for _, step := range []func(names []string) error{p.parse, p.planPeriod, p.check} {
		if err := step(names); err != nil {
			return nil, fault.Query(err)
		}
	}
	return p, nil
}

// A plan is one checked query.
type plan struct {
	fold.Spec
	recipe    Recipe
	stats     []result.Item
	period    result.Period
	join      *joinPlan          // nil without one
	saved     bool               // see Recipe.Saved
	onAsGiven string             // the recipe has its canonical spelling
	questions []content.Question // one for each field

	timeFields, sizeFields []field.Field // those read as times with no format, and those compared with a size
}

func (p *plan) parse(names []string) (err error) {
	q := &p.recipe.Query
	if q.Zone, err = times.ResolveZone(q.Zone); err != nil {
		return err
	}
	if p.Zone, err = times.LoadZone(q.Zone); err != nil {
		return err
	}
	p.Nulls = content.NewNulls(q.Nulls)
	if q.IsChallenge() {
		p.Keys, p.stats = challengeItems(names)
		if len(names) == 2 {
			p.recipe.Names = names
		}
		return nil
	}
	if p.saved {
		q.By, q.Stats, q.Unprinted, q.Where = asArithmetic(q.By...), asArithmetic(q.Stats...), asArithmetic(q.Unprinted...), syntax.SpaceDates(q.Where)
	}
	for i, list := range q.By {
		q.By[i] = quoteNames(list, names)
	}
	if len(q.Stats) == 0 {
		q.Stats = []string{stat.Count}
	}
	if p.Keys, err = parseLists(q.By); err != nil {
		return err
	}
	if p.stats, err = parseLists(q.Stats); err != nil || q.Where == "" {
		return err
	}
	p.Where.Source = q.Where
	p.Where.Expr, err = syntax.ParseExpr(q.Where)
	return err
}

func asArithmetic(texts ...string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = syntax.SpaceDates(text)
	}
	return texts
}

// check works out which tallies the statistics need, and finds the query's mistakes and its fields.
func (p *plan) check(names []string) error {
	planned, err := result.New(result.Request{Keys: p.Keys, Stats: p.stats, Zone: p.Zone, Now: p.recipe.Now, Names: names, Period: p.period, Saved: p.saved, Unprinted: p.recipe.Unprinted})
	if err != nil {
		return err
	}
	p.sizeFields = p.fieldsBesideSizes(p.recipe.Unprinted)
	p.Result, p.recipe.Unprinted = planned, planned.Unprinted
	if p.Where.Expr != nil {
		if err := planned.CheckWhere(p.Where.Expr, p.Where.Source, ""); err != nil {
			return err
		}
	}
	if err := p.checkConstants(); err != nil && !p.saved {
		return err
	}
	p.Now = p.recipe.Now
	program, err := p.Check(p.saved)
	if err != nil {
		return err
	}
	p.questions, p.Now, p.recipe.Now = program.Questions, program.NowUsed, program.NowUsed
	p.timeFields = program.TimeFields
	if p.join != nil {
		p.join.unqualified, p.join.markDoubt, p.join.openMark = program.Unqualified, program.MarkDoubt, program.OpenMark
	}
	return nil
}

// items lists every expression of the query.
func (p *plan) items() []result.Item { return slices.Concat(p.Keys, p.stats, []result.Item{p.Where}) }
