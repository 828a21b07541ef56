package shape

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/fault"
)

// Options say which rows a result has, and in what order. The default is all of
// them, by key. docs/queries.md tells of each, under the name of its flag.
type Options struct {
	Having string // a condition on the result's columns, or, in a worker.Job, on any statistic
	FailIf string // a condition like Having; the groups that Having keeps and that meet it are reported, whatever Top keeps
	Sort   string // columns, each with an optional asc or desc; ties go by key
	Desc   bool   // for the columns that have neither
	Top    int    // keep only so many rows, if it is above zero
	Per    string // keys within each value of which Top and shares work
	Pivot  string // a key whose values become columns
	Fill   bool   // add the buckets and bins that have no rows
	Total  bool   // add a last row over all the groups

	// Challenge readies the result for the challenge's output format, in which
	// keys sort by UTF-16 code units even if they are numbers.
	Challenge bool

	// AllowAbsent lets the query name fields that no record has. It comes too
	// late for aggregate.Fold and FoldReader, which need the query's own.
	AllowAbsent bool
}

func (o Options) conditions() blocks.Conditions {
	return blocks.Conditions{blocks.Having: o.Having, blocks.FailIf: o.FailIf}
}

// Conditions returns those of Having and FailIf that are set. As a query's Unprinted, they
// make it keep the statistics that they name. A worker.Job does that itself.
func (o Options) Conditions() []string {
	all := o.conditions()
	return slices.DeleteFunc(all[:], func(source string) bool { return source == "" })
}

// Check returns an error that matches [fault.ErrQuery] if the options do not suit a plan.
func Check(o Options, plan blocks.Plan) error {
	_, err := newShaper(plan, o)
	return err
}

func newShaper(plan blocks.Plan, o Options) (*shaper, error) {
	s := &shaper{Options: o, pivotKey: -1, bucketKey: -1}
	if err := s.resolve(plan); err != nil {
		return nil, fault.Query(err)
	}
	return s, nil
}

// resolve finds the columns that the options name.
func (s *shaper) resolve(plan blocks.Plan) (err error) {
	if s.plan, err = plan.WithConditions(s.conditions()); err != nil {
		return err
	}
	if s.Fill {
		if s.filled, err = plan.KeysToFill(); err != nil {
			return err
		}
	}
	columns := plan.Columns()
	s.keyCount = blocks.CountKeys(columns)
	if s.per, err = s.findKeys(columns, "--per", s.Per); err != nil {
		return err
	}
	pivoted, err := s.findKeys(columns, "--pivot", s.Pivot)
	if err != nil {
		return err
	}
	shares := s.derivedBy(blocks.Sum)
	if len(s.derivedBy(blocks.Running))+len(s.derivedBy(blocks.Earlier)) > 0 {
		s.bucketKey, _, _ = s.plan.TimeBucket() // the plan has checked it
	}
	switch {
	case s.Top < 0:
		return errors.New("the number of rows to keep is below zero")
	case len(pivoted) > 1:
		return errors.New("--pivot takes one key; to pivot two, join them in --by, as in a || ' ' || b")
	case len(s.per) > 0 && s.Top == 0 && len(shares) == 0:
		return errors.New("--per does nothing without --top or a share")
	case len(pivoted) == 1 && s.Top > 0 && slices.Contains(s.per, pivoted[0]):
		return fmt.Errorf("--top counts rows, and --pivot makes columns of %s, so it cannot be in --per", columns[pivoted[0]].Name)
	case s.Total && s.keyCount == len(pivoted):
		return errors.New("--total needs a key in --by that is not pivoted: without one, the only row is the total")
	case len(pivoted) == 1: // its columns are not known yet
		s.pivotKey = pivoted[0]
		return nil
	}
	_, err = s.order(columns)
	return err
}

func (s *shaper) findKeys(columns []blocks.Column, flag, list string) (keys []int, err error) {
	err = eachInList(list, func(name string) error {
		i, err := s.plan.FindColumn(columns, name)
		if err == nil && !columns[i].Key {
			err = fmt.Errorf("%s takes a key of --by, and %s is a statistic", flag, columns[i].Name)
		}
		if err == nil && !slices.Contains(keys, i) {
			keys = append(keys, i)
		}
		return err
	})
	return keys, err
}

// eachInList calls take with each item of a list. As names and expressions may hold
// commas, an item is the fewest pieces that take accepts.
func eachInList(list string, take func(item string) error) error {
	if list == "" || take(strings.TrimSpace(list)) == nil {
		return nil
	}
	var item string
	var failure error // of the shortest item whose parentheses are closed
	for piece := range strings.SplitSeq(list, ",") {
		item += piece
		err := take(strings.TrimSpace(item))
		if err == nil {
			item, failure = "", nil
			continue
		}
		if failure == nil && (strings.Count(item, "(") <= strings.Count(item, ")") || strings.HasSuffix(list, item)) {
			failure = err
		}
		item += ","
	}
	return failure
}

// order returns how to sort rows that have these columns. Ties go by key.
func (s *shaper) order(columns []blocks.Column) (o order, err error) {
	by := func(column int, desc, decisive bool) {
		picks := decisive && s.Top > 0 && (s.Sort != "" || s.Desc) && len(o) == 0
		if !slices.ContainsFunc(o, func(c criterion) bool { return c.column == column }) {
			challenge := s.Challenge && columns[column].Key
			o = append(o, criterion{column: column, desc: desc, numeric: !challenge, decisive: decisive, picks: picks, challenge: challenge})
		}
	}
	err = eachInList(s.Sort, func(item string) error {
		i, err := s.plan.FindColumn(columns, item)
		desc := s.Desc
		if space := strings.LastIndexAny(item, " \t"); err != nil && space >= 0 {
			if word := strings.ToLower(item[space+1:]); word == "asc" || word == "desc" {
				i, err = s.plan.FindColumn(columns, strings.TrimSpace(item[:space]))
				desc = word == "desc"
			}
		}
		if err == nil {
			by(i, desc, true)
		}
		return err
	})
	for i, column := range columns {
		if column.Key {
			by(i, s.Desc && s.Sort == "", (s.Top > 0 || s.Desc) && s.Sort == "")
		}
	}
	return o, err
}
