package worker

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
)

// plan returns the plan that every pass must use. It is nil until there is a row,
// since it may depend on the names of the fields.
func (t *tracker) plan() *aggregate.Plan {
	if t.total == nil || t.total.Rows().Read == 0 {
		return nil
	}
	return t.total.Plan()
}

func (t *tracker) newTotal() (*aggregate.Partial, error) {
	plan, err := aggregate.Compile(t.job.query(), nil)
	if err != nil {
		return nil, err
	}
	return t.job.newTotal(plan, partial.Tuning{})
}

// startTotal takes over the earlier result, if there is one.
func (t *tracker) startTotal() (err error) {
	if t.Window > 0 { // to tell how many rows leave it
		t.job.Query.Unprinted = slices.Concat(t.job.Query.Unprinted, []string{"count(*)"})
	}
	if t.From != nil && t.From.Rows().Read > 0 {
		if err := t.keepWindow(handle.Get(t.From).Window); err != nil {
			return err
		}
		if t.total, err = t.takeOver(t.From); err != nil {
			return err
		}
	} else if t.total, err = t.newTotal(); err != nil {
		return nil //nolint:nilerr // the query may need the names in a header
	}
	if err := t.job.checkOrder(t.total.Plan()); err != nil {
		return err
	}
	t.summary.Expired, err = t.moveWindow()
	return err
}

// keepWindow refuses to reach back to the buckets that an earlier result has dropped.
func (t *tracker) keepWindow(dropped *saved.Window) error {
	if dropped == nil {
		return nil
	}
	if t.Window == 0 || t.Window > dropped.Length {
		return fmt.Errorf("%w: its window has dropped the rows before %s: give a --window of at most %v, or start a new state",
			ErrResume, dropped.Start.Format(time.RFC3339), dropped.Length)
	}
	t.dropped, t.windowStart = dropped, dropped.Start
	return nil
}

func (t *tracker) takeOver(earlier *aggregate.Partial) (*aggregate.Partial, error) {
	plan, err := recompile(earlier.Plan(), t.job.query())
	if err != nil {
		return nil, err
	}
	if err := handle.Get(earlier.Plan()).CheckSame(handle.Get(plan)); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrResume, err)
	}
	if _, ok := handle.Get(earlier).Groups.(partial.Union); ok && reflect.DeepEqual(earlier.Plan().Recipe(), plan.Recipe()) {
		return earlier, nil
	}
	total, err := t.job.newTotal(plan, partial.Tuning{})
	if err != nil {
		return nil, err
	}
	return total, unionOf(total).Add(handle.Get(earlier).Groups) // the columns get their new names
}

// recompile compiles a query for rows that go on from those of an earlier plan. What that took
// from its input still holds: the field of times, and the names that need no quotes.
func recompile(earlier *aggregate.Plan, q aggregate.Query) (*aggregate.Plan, error) {
	recipe := aggregate.Recipe{Query: q, Names: earlier.Recipe().Names}
	if q.Since+q.Until != "" {
		recipe.Time = cmp.Or(q.Time, earlier.Recipe().Time)
	}
	if !q.IsChallenge() {
		recipe.Names = nil
		for _, f := range handle.Get(earlier).Fields() {
			recipe.Names = append(recipe.Names, f.Flat())
		}
	}
	return recipe.Compile()
}

// addToTotal takes over the groups of a pass, and counts the rows that the window leaves out.
func (t *tracker) addToTotal(pass *aggregate.Partial, summary *Summary) (err error) {
	if !t.windowStart.IsZero() {
		if summary.Late, err = t.trim(pass); err != nil {
			return err
		}
	}
	if err := t.reportAhead(pass); err != nil {
		return err
	}
	if t.plan() == nil {
		t.total = pass
	} else {
		err = unionOf(t.total).Add(unionOf(pass))
		pass.Close()
	}
	if err == nil {
		summary.Expired, err = t.moveWindow()
	}
	return err
}

// reportAhead warns once of rows that are dated after the present.
func (t *tracker) reportAhead(pass *aggregate.Partial) error {
	if t.Window == 0 || t.warnedAhead {
		return nil
	}
	rows, err := unionOf(pass).RowsAhead()
	if rows > 0 {
		t.warnedAhead = true
		t.warn("some rows are dated in the future: they are kept, but do not move the window until then; if their times are local, give --tz")
	}
	return err
}

// moveWindow drops the buckets that have fallen out of the window, and returns how
// many rows they had. The newest stays, even if it is wider than the window.
func (t *tracker) moveWindow() (rows int64, err error) {
	if t.Window == 0 {
		return 0, nil
	}
	newest, end, found, err := unionOf(t.total).NewestBucket()
	if err != nil || !found {
		return 0, err
	}
	if start := end.Add(-max(t.Window, end.Sub(newest))); t.windowStart.IsZero() || start.After(t.windowStart) {
		t.windowStart = start
	} else if t.swept { // before that, a merged result may still hold earlier buckets
		return 0, nil
	}
	return t.trim(t.total)
}

// trim drops the buckets before the window, and returns how many rows they had.
func (t *tracker) trim(p *aggregate.Partial) (rows int64, err error) {
	if rows, err = unionOf(p).DropBefore(t.windowStart); rows > 0 {
		t.dropped = &saved.Window{Start: t.windowStart, Length: t.Window}
	}
	return rows, err
}

// result returns the total with its origin.
func (t *tracker) result() (_ *aggregate.Partial, err error) {
	t.summary.Elapsed = time.Since(t.summary.Start)
	if t.total == nil {
		if t.total, err = t.newTotal(); err != nil {
			return nil, err
		}
	}
	if t.shown == nil {
		state := *handle.Get(t.total)
		state.Origin = saved.Origin{Inputs: t.ledger.Inputs(), Logs: maps.Clone(t.logs), Headers: maps.Clone(t.headers), Window: t.dropped}
		t.shown = t.total.Plan().NewPartial()
		handle.Set(t.shown, &state)
	}
	return t.shown, nil
}
