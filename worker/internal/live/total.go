package live

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
)

// totals are the rows that a tracker has read.
type totals struct {
	total   *aggregate.Partial // all that the ledger accounts for; nil until the query compiles
	windows []window           // one for each query, if there is a window
	dropped *saved.Window      // nil until that has left out a row

	// The total had spilled so much when it was last compacted, and that took so much.
	spilled, compacted int64

	tails    []*aggregate.Partial // see foldTails
	tailKeys map[tailKey]bool
	tailPlan *aggregate.Plan

	unfinished []string // the inputs whose tails are not among those

	shown     *aggregate.Partial // nil once it is out of date
	withTails *aggregate.Partial // its groups, if they are not the total's
}

func unionOf(p *aggregate.Partial) partial.Union { return handle.Get(p).Groups.(partial.Union) }

// plan returns the plan that every pass must use. It is nil until there is a row,
// since it may depend on the names of the fields.
func (t *tracker) plan() *aggregate.Plan {
	if t.total == nil || t.total.Rows().Read == 0 {
		return nil
	}
	return t.total.Plan()
}

// startTotal takes over the earlier result, if there is one.
func (t *tracker) startTotal(from saved.Origin) (err error) {
	if t.From == nil || handle.Get(t.From).ToKeep().Census().Rows().Read == 0 {
		plan, err := aggregate.Compile(t.Query, nil)
		if err != nil {
			return nil //nolint:nilerr // the query may need the names in a header
		}
		if t.total, err = t.NewTotal(plan); err != nil {
			return err
		}
		return t.moveWindows(nil)
	}
	if t.total, err = t.takeOver(t.From); err != nil {
		return err
	}
	if err := t.checkMark(from); err != nil {
		return err
	}
	return t.keepWindows(from)
}

// checkMark refuses a flag for the decimal mark, or the lack of one, that the counted rows were not read by.
func (t *tracker) checkMark(from saved.Origin) error {
	flags := map[byte]string{'.': "--decimal-point", ',': "--decimal-comma"}
	if from.Live != nil && from.Live.Mark != 0 && from.Live.Mark != t.Read.Mark {
		return fmt.Errorf("%w: its rows were read with %s: give that, or start another state", ErrResume, flags[from.Live.Mark])
	}
	otherMark := map[byte]content.Set{'.': content.Comma, ',': content.Point | content.PointGuessed}[t.Read.Mark]
	if slices.ContainsFunc(handle.Get(t.total).Census().Evidence(), func(seen content.Set) bool { return seen.Has(otherMark) }) {
		return fmt.Errorf("%w: its numbers were read with the other decimal mark: start another state with %s", ErrResume, flags[t.Read.Mark])
	}
	return nil
}

func (t *tracker) takeOver(earlier *aggregate.Partial) (*aggregate.Partial, error) {
	plan, err := recompile(earlier.Plan(), t.Query)
	if err != nil {
		return nil, err
	}
	if err := handle.Get(earlier.Plan()).CheckSame(handle.Get(plan)); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrResume, err)
	}
	total, err := t.NewTotal(plan)
	if err != nil {
		return nil, err
	}
	groups := handle.Get(earlier).ToKeep()
	if _, ok := groups.(partial.Union); ok && reflect.DeepEqual(earlier.Plan().Recipe(), plan.Recipe()) {
		handle.Get(total).Groups = groups
		return total, nil
	}
	return total, unionOf(total).Add(groups) // the columns get their new names
}

// recompile compiles a query for rows that go on from those of an earlier plan. What that took
// from its input still holds: the field of times, and the names that need no quotes.
func recompile(earlier *aggregate.Plan, q aggregate.Query) (*aggregate.Plan, error) {
	recipe := aggregate.Recipe{Query: q, Names: earlier.Recipe().Names}
	recipe.Time = cmp.Or(q.Time, earlier.Recipe().Time)
	if !q.IsChallenge() {
		recipe.Names = nil
		for _, f := range handle.Get(earlier).Fields() {
			recipe.Names = append(recipe.Names, f.Flat())
		}
	}
	return recipe.Compile()
}

// addToTotal takes over the groups that a pass has read from some inputs.
func (t *tracker) addToTotal(pass *aggregate.Partial, inputs []*Input) error {
	late, err := t.trim(pass)
	if t.LeftOut(late, 0); err != nil {
		return err
	}
	if t.plan() == nil {
		t.total = pass
	} else {
		err = unionOf(t.total).Add(unionOf(pass))
		if pass.Close(); err != nil {
			return err
		}
	}
	if err := t.moveWindows(inputs); err != nil {
		return err
	}
	// Each round of the same keys goes to disk anew, so that is cleared out whenever it may have doubled.
	if before := t.total.Spilled(); t.watcher != nil && before-t.spilled > t.compacted {
		err = unionOf(t.total).Compact()
		t.spilled, t.compacted = t.total.Spilled(), t.total.Spilled()-before
	}
	return err
}

func (t *tracker) forgetShown() {
	if t.withTails != nil {
		t.withTails.Close()
	}
	t.shown, t.withTails = nil, nil
}

// result returns the total with its origin, and with the rows of any likely tails.
func (t *tracker) result() (*aggregate.Partial, error) {
	if changed, err := t.foldTails(); err != nil {
		return nil, err
	} else if changed {
		t.forgetShown()
	}
	if t.shown != nil {
		return t.shown, nil
	}
	if err := t.ensureTotal(); err != nil {
		return nil, err
	}
	state := partial.State{Groups: unionOf(t.total), Origin: t.ledger.Origin(), Notes: handle.Get(t.total).Notes}
	state.Inputs = append(state.Inputs, t.bucket.counted.Inputs()...)
	state.Live.Mark = t.Read.Mark
	t.recordWindows(&state.Origin)
	if len(t.tails) > 0 {
		var err error
		if t.withTails, err = t.NewTotal(t.total.Plan()); err != nil {
			return nil, err
		}
		for _, rows := range slices.Concat([]*aggregate.Partial{t.total}, t.tails) {
			if _, err := t.trim(rows); err != nil {
				return nil, err
			}
			if err := unionOf(t.withTails).Add(unionOf(rows)); err != nil {
				return nil, err
			}
		}
		state.Groups, state.Settled = unionOf(t.withTails), state.Groups
		if len(t.unfinished) > 0 {
			state.Notes = append(slices.Clip(state.Notes), partial.UnfinishedNote(t.unfinished))
		}
	}
	t.shown = t.total.Plan().NewPartial()
	handle.Set(t.shown, &state)
	return t.shown, nil
}

// ensureTotal gives a total that has no rows the plan of the tails, or else one from no input.
func (t *tracker) ensureTotal() (err error) {
	var plan *aggregate.Plan
	switch {
	case t.plan() == nil && len(t.tails) > 0:
		plan = t.tails[0].Plan()
	case t.total != nil:
		return nil
	default:
		if plan, err = aggregate.Compile(t.Query, nil); err != nil {
			return err
		}
	}
	t.total, err = t.NewTotal(plan)
	return err
}
