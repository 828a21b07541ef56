package worker

import (
	"fmt"
	"maps"
	"reflect"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/union"
)

// plan returns the plan that every pass must use. It is nil until there is a row,
// since it may depend on the names of the fields.
func (t *tracker) plan() *engine.Plan {
	if t.total == nil || t.total.Rows().Read == 0 {
		return nil
	}
	return t.total.Plan()
}

func (t *tracker) newTotal() (*union.Union, error) {
	plan, err := engine.Compile(t.job.query(), nil)
	if err != nil {
		return nil, err
	}
	return t.newUnion(plan)
}

func (t *tracker) newUnion(plan *engine.Plan) (*union.Union, error) {
	limits := union.Limits{Memory: budget.New(t.job.Memory).Groups(), TempDir: t.job.TempDir}
	return union.NewUnion(plan, engine.Options{Partitions: limits.Partitions(0)}, limits)
}

// startTotal takes over the earlier result, if there is one.
func (t *tracker) startTotal() (err error) {
	if t.Window > 0 { // to tell how many rows leave it
		t.job.unprinted = "count(*)"
	}
	if t.From != nil && t.From.State.Rows().Read > 0 {
		if err := t.keepWindow(t.From.Window); err != nil {
			return err
		}
		if t.total, err = t.takeOver(t.From.State); err != nil {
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
func (t *tracker) keepWindow(dropped *union.Window) error {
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

func (t *tracker) takeOver(earlier union.Partial) (*union.Union, error) {
	plan, err := earlier.Plan().Recompile(t.job.query())
	if err != nil {
		return nil, err
	}
	if err := earlier.Plan().CheckSame(plan); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrResume, err)
	}
	if union, ok := earlier.(*union.Union); ok && reflect.DeepEqual(earlier.Plan().Recipe(), plan.Recipe()) {
		return union, nil
	}
	total, err := t.newUnion(plan)
	if err != nil {
		return nil, err
	}
	return total, total.Add(earlier) // the columns get their new names
}

// addToTotal takes over the groups of a pass, and counts the rows that the window leaves out.
func (t *tracker) addToTotal(pass *union.Union, summary *Summary) (err error) {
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
		err = t.total.Add(pass)
		pass.Close()
	}
	if err == nil {
		summary.Expired, err = t.moveWindow()
	}
	return err
}

// reportAhead warns once of rows that are dated after the present.
func (t *tracker) reportAhead(pass *union.Union) error {
	if t.Window == 0 || t.warnedAhead {
		return nil
	}
	rows, err := pass.RowsAhead()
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
	newest, end, found, err := t.total.NewestBucket()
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
func (t *tracker) trim(u *union.Union) (rows int64, err error) {
	if rows, err = u.DropBefore(t.windowStart); rows > 0 {
		t.dropped = &union.Window{Start: t.windowStart, Length: t.Window}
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
	if t.saved == nil {
		origin := union.Origin{Inputs: t.ledger.Inputs(), Logs: maps.Clone(t.logs), Headers: maps.Clone(t.headers), Window: t.dropped}
		t.saved = &aggregate.Partial{State: t.total, Origin: origin}
	}
	return t.saved, nil
}
