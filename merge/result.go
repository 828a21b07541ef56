// Package merge turns a partial result into the rows that a user sees, with [Finish],
// and unites saved ones, with a [Merger].
package merge

import (
	"cmp"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/merge/internal/pages"
	"github.com/rowfold/rowfold/merge/internal/shape"
	"github.com/rowfold/rowfold/merge/internal/union"
)

// Options say which rows a Result has, and in what order. The default is all the rows, by key.
// docs/queries.md tells of each, under the name of its flag.
//
//	Having string    // a condition on the result's columns, or, in a worker.Job, on any statistic
//	FailIf string    // a condition like Having, for Result.Failing
//	Sort string      // columns, each with an optional asc or desc; ties go by key
//	Desc bool        // for the columns that have neither
//	Top int          // keep only so many rows, if it is above zero
//	Per string       // keys within each value of which Top and shares work
//	Pivot string     // a key whose values become columns
//	Fill bool        // add the buckets and bins that have no rows
//	Total bool       // add a last row over all the groups
//	Challenge bool   // sort and round for the challenge's output format
//	AllowAbsent bool // let the query name fields that no record has; aggregate.Fold needs the query's own
//
//	Conditions() []string // Having and FailIf, for aggregate.Query.Unprinted
type Options = shape.Options

func finish(p *aggregate.Partial, o Options) (*shape.Rows, error) {
	state := handle.Get(p)
	if err := state.Check(); err != nil {
		return nil, err
	}
	if err := cmp.Or(Check(p.Plan(), o), state.HeldRow(), state.Census().CheckReading()); err != nil {
		return nil, err
	}
	if err := state.Census().CheckFields(); err != nil && !o.AllowAbsent {
		return nil, err
	}
	groups, err := union.Of(handle.Get(p.Plan()), state.Groups)
	if err != nil {
		return nil, err
	}
	return groups.Finish(o, state.Window != nil)
}

// A Result is a finished table. It is safe for concurrent use. A large one may be
// on disk, until it is closed or collected.
type Result struct {
	columns []aggregate.Column
	rows    *shape.Rows
	*pageSource
}

// pageSource has another name here so that the embedded field is not exported.
type pageSource = pages.Source

// Finish shapes and sorts a Partial's groups, and leaves the Partial as it is. A query
// with no keys has one group, even of no rows.
func Finish(p *aggregate.Partial, o Options) (*Result, error) {
	rows, err := finish(p, o)
	if err != nil {
		return nil, err
	}
	r := &Result{rows: rows}
	r.pageSource = pages.NewSource(r, rows, rows.Total)
	for i, c := range rows.Columns {
		r.columns = append(r.columns, aggregate.Column{Name: c.Name, Key: c.Key, Kind: rows.Kinds()[i], Func: c.Func, Decimals: c.Decimals})
		r.columns[i].KindFromRows = c.Inferred && r.columns[i].Kind == aggregate.Time
		if c.Key && r.columns[i].Traits().Bucket {
			r.columns[i].Step = bucketLength(p.Plan())
		}
		if o.Challenge && !c.Key && !c.AsRead {
			r.columns[i].Decimals = r.decimalsNeeded(i)
		}
	}
	return r, r.Err()
}

// bucketLength is zero unless just one key is a bucket of time.
func bucketLength(p *aggregate.Plan) time.Duration {
	_, buckets, err := handle.Get(p).Result().TimeBucket()
	if err != nil {
		return 0
	}
	start := buckets.Start(0)
	return time.Duration(buckets.Next(start)-start) * time.Second
}

// decimalsNeeded is how many decimals show every exact number in a column.
func (r *Result) decimalsNeeded(column int) (most int) {
	for row := range r.Len() {
		if v := r.Cell(row, column); v.Kind == aggregate.Number || v.Kind == aggregate.Ratio {
			_, fraction, _ := strings.Cut(v.Number.String(), ".")
			most = max(most, len(fraction))
		}
	}
	return most
}

// isEmpty says whether r is nil or zero, and so has no columns and no rows.
func (r *Result) isEmpty() bool { return r == nil || r.rows == nil }

// Columns describes the keys, and then the statistics. The caller must not change the list.
func (r *Result) Columns() []aggregate.Column {
	if r.isEmpty() {
		return nil
	}
	return r.columns
}

// Len is the number of rows, with any row of totals.
func (r *Result) Len() int {
	switch {
	case r.isEmpty():
		return 0
	case r.HasTotal():
		return r.rows.Len() + 1
	}
	return r.rows.Len()
}

// HasTotal says whether the last row is that of [Options.Total].
func (r *Result) HasTotal() bool { return !r.isEmpty() && r.rows.Total != nil }

// Failing describes the groups that meet Options.FailIf.
//
//	Count int       // of all such groups
//	Names []string  // of the query's keys, even one that is pivoted
//	Keys [][]string // of the first 1,000 groups in the order of their keys, as CSV prints them
//	Untested bool   // the condition is missing for every group, as mean(x) > 5 is if there is no x
type Failing = shape.Failing

// Failing returns the groups that meet [Options.FailIf].
func (r *Result) Failing() Failing {
	if r.isEmpty() {
		return Failing{}
	}
	return r.rows.Failing
}

// Close gives back the result's space on disk.
func (r *Result) Close() {
	if !r.isEmpty() {
		r.rows.Close()
	}
}

// Err returns an error if Cell was asked for a cell that there is not, or if Cell or Rows could
// not read some rows back from disk. Cell then gives missing values, and Rows ends early.
func (r *Result) Err() error {
	if r.isEmpty() {
		return nil
	}
	return pages.Err(r.pageSource)
}

// Cell returns one value, counting from 0. A key's Text is set whatever its kind. It is quickest for rows in order. See Err.
func (r *Result) Cell(row, column int) aggregate.Value {
	if r.isEmpty() {
		return aggregate.Value{}
	}
	if row < 0 || row >= r.Len() || column < 0 || column >= len(r.columns) {
		pages.Fail(r.pageSource, fmt.Errorf("there is no cell %d, %d in a result of %d rows and %d columns", row, column, r.Len(), len(r.columns)))
		return aggregate.Value{}
	}
	v := pages.Cell(r.pageSource, row, column)
	if v.Kind != aggregate.Text && r.columns[column].Key {
		v.Text = v.String()
	}
	return v
}

// Rows yields each row in order, as a new slice with a value for each column. See Err.
func (r *Result) Rows() iter.Seq[[]aggregate.Value] {
	return func(yield func([]aggregate.Value) bool) {
		for row := range r.Len() {
			values := make([]aggregate.Value, len(r.columns))
			for column := range values {
				values[column] = r.Cell(row, column)
			}
			if r.Err() != nil || !yield(values) {
				return
			}
		}
	}
}
