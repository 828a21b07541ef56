// Package merge turns partial results into the rows that a user sees, and saves
// them in files that can be merged later.
package merge

import (
	"errors"
	"iter"
	"strings"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/radix"
)

// Options say which rows a Result has, and in what order. The default is all of
// them, by key.
type Options struct {
	Sort string // the column to sort by; ties go by key
	Desc bool
	Top  int  // keep only so many rows, if it is above zero
	Fill bool // add the time buckets that have no rows

	// Challenge readies the result for the challenge's output format, in which
	// keys sort by UTF-16 code units even if they are numbers.
	Challenge bool

	// AllowAbsent lets the query name fields that no record has.
	AllowAbsent bool
}

// Check returns an error if the options do not suit a plan, so that a run can
// be refused before it starts.
func (o Options) Check(plan *aggregate.Plan) (err error) {
	if o.Top < 0 {
		return errors.New("the number of rows to keep is below zero")
	}
	if o.Sort != "" {
		_, err = plan.Column(o.Sort)
	}
	if o.Fill && err == nil {
		_, err = plan.BucketKey()
	}
	return err
}

// A Result is a finished table. It is safe for concurrent use.
type Result struct {
	columns []aggregate.Column
	groups  *aggregate.Groups
	order   []radix.Pair // Value is the group
}

// Finish sorts a Partial's groups. The Result reads from the Partial, which
// must be left alone from then on.
func Finish(p *aggregate.Partial, o Options) (*Result, error) {
	if err := o.Check(p.Plan()); err != nil {
		return nil, err
	}
	if err := p.CheckFields(); err != nil && !o.AllowAbsent {
		return nil, err
	}
	groups, err := p.Finish()
	if err == nil && o.Fill {
		err = groups.Fill()
	}
	if err != nil {
		return nil, err
	}
	r := &Result{columns: p.Plan().Columns(), groups: groups}
	r.order = sortGroups(groups, r.criteria(p.Plan(), o), o.Top)
	for i := range r.columns {
		if column := &r.columns[i]; !column.Key {
			if decimals, asWritten := groups.Decimals(i); asWritten {
				column.Decimals = decimals
			} else if o.Challenge {
				column.Decimals = r.decimalsNeeded(i)
			}
		}
	}
	return r, nil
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

// Columns describes the keys, and then the statistics.
func (r *Result) Columns() []aggregate.Column { return r.columns }

// Len is the number of rows.
func (r *Result) Len() int { return len(r.order) }

// prefetched is how many groups are brought into the cache at a time.
const prefetched = 128

// Cell returns one value.
func (r *Result) Cell(row, column int) aggregate.Value {
	if column == 0 && row%prefetched == 0 {
		r.groups.Prefetch(r.order[row:min(row+prefetched, len(r.order))], true)
	}
	return r.groups.Value(aggregate.Group(r.order[row].Value), column)
}

// Rows yields each row in order, as a new slice with a value for each column.
func (r *Result) Rows() iter.Seq[[]aggregate.Value] {
	return func(yield func([]aggregate.Value) bool) {
		for row := range r.Len() {
			values := make([]aggregate.Value, len(r.columns))
			for column := range values {
				values[column] = r.Cell(row, column)
			}
			if !yield(values) {
				return
			}
		}
	}
}
