package merge

import (
	"errors"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/merge/internal/shape"
)

// Check refuses options that do not suit a plan, as Finish would after all the rows were read.
func Check(p *aggregate.Plan, o Options) error {
	if handle.Get(p) == nil {
		return partial.ErrNoPlan
	}
	if len(p.Names()) > 0 {
		return fault.Query(errors.New("several queries are finished one by one: pick each with Only"))
	}
	plan, name := handle.Get(p).Result(), p.Recipe().Name
	err := shape.Check(o, plan)
	if err == nil || name == "" {
		return err
	}
	return &fault.SettingError{Query: name, Flag: flagAtFault(plan, o, err), Err: err}
}

// flagAtFault names the option without which the error goes away or changes.
func flagAtFault(plan blocks.Plan, o Options, err error) string {
	for _, option := range []struct {
		flag  string
		clear func(*Options)
	}{
		{"having", func(o *Options) { o.Having = "" }}, {"fail-if", func(o *Options) { o.FailIf = "" }},
		{"sort", func(o *Options) { o.Sort = "" }}, {"per", func(o *Options) { o.Per = "" }},
		{"total", func(o *Options) { o.Total = false }}, {"pivot", func(o *Options) { o.Pivot = "" }},
		{"fill", func(o *Options) { o.Fill = false }},
	} {
		without := o
		option.clear(&without)
		if other := shape.Check(without, plan); other == nil || other.Error() != err.Error() {
			return option.flag
		}
	}
	return ""
}
