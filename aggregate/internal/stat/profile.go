package stat

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/internal/value"
)

// A profiled group is what [tally.Profiles] says of it.
type profiled struct {
	tally.Description
	values []tally.Counted
	listed bool
}

// profileParts are the things that profile can tell.
var profileParts = map[string]struct {
	kind   typed.Kind
	append func(*typed.Column, *profiled)
}{
	"kind": {typed.Text, func(out *typed.Column, p *profiled) {
		if names := [...]string{value.Text: "text", value.Number: "number", value.Time: "time", value.Duration: "duration",
			value.Clock: "time of day", value.Size: "size", value.Address: "address"}; p.Present > 0 {
			out.AppendString(names[p.Kind])
		} else {
			out.AppendMissing()
		}
	}},
	"present": {typed.Number, func(out *typed.Column, p *profiled) { out.AppendNumber(decimal.New(p.Present, 0)) }},
	"min":     {typed.Text, func(out *typed.Column, p *profiled) { out.AppendText(p.Low) }},
	"max":     {typed.Text, func(out *typed.Column, p *profiled) { out.AppendText(p.High) }},
	"mean": {typed.Ratio, func(out *typed.Column, p *profiled) {
		if p.Numbers.Count > 0 {
			out.AppendRatio(p.Numbers.Sum, p.Numbers.Count)
		} else {
			out.AppendMissing()
		}
	}},
	"distinct": {typed.Number, func(out *typed.Column, p *profiled) {
		if p.listed {
			out.AppendNumber(decimal.New(int64(len(p.values)), 0))
		} else {
			out.AppendMissing()
		}
	}},
	"commonest": {typed.Text, func(out *typed.Column, p *profiled) { out.AppendText(p.commonest()) }},
}

func (p *profiled) commonest() []byte {
	const shown, longest = 3, 40
	if !p.listed {
		return fmt.Appendf(nil, "(over %s values or 256 KiB)", humanize.Comma(tally.MaxProfiled))
	}
	if len(p.values) > shown && p.values[0].Count == 1 {
		return []byte("(each value once)")
	}
	var items [][]byte
	for _, each := range p.values[:min(len(p.values), shown)] {
		item := fmt.Appendf(nil, "%.*s", longest, each.Value)
		if len(item) < len(each.Value) {
			item = append(item, "…"...)
		}
		items = append(items, fmt.Appendf(item, " (%s)", humanize.Comma(each.Count)))
	}
	return bytes.Join(items, []byte(", "))
}

func checkProfile(args []*syntax.Expr) (at *syntax.Expr, mistake string) {
	if _, known := profileParts[args[1].Text]; args[1].Op != syntax.Text || !known {
		return args[1], fmt.Sprintf("profile tells one of %q", slices.Sorted(maps.Keys(profileParts)))
	}
	return nil, ""
}

func profile(c *call) Finisher {
	i, _ := need[profiles](c, c.args[0])
	part := profileParts[c.args[1].Text]
	if part.kind == typed.Number { // so that it is printed as counts are
		c.name = "distinct"
	}
	return func(g *Groups, out *typed.Column) {
		out.Reset(part.kind)
		for group := g.From; group < g.To; group++ {
			var p profiled
			p.Description, p.values, p.listed = g.Tallies[i].(*tally.Profiles).Of(group)
			part.append(out, &p)
		}
	}
}

type profiles struct{}

func (*profiles) newTally(s Settings) tally.Tally {
	return &tally.Profiles{Kernel: s.Kernel, Seed: s.Seed}
}

func (*profiles) compile(in Rows, t tally.Tally, args []*syntax.Expr) Feed {
	notation := map[byte]tally.Notation{'.': tally.GivenPoint, ',': tally.GivenComma}[in.Mark]
	if in.RivalDelimiter != 0 {
		notation |= tally.MayHaveCommas
	}
	return newFeed(in.Texts(args[0]), func(groups []uint32, cells *batch.Column) { t.(*tally.Profiles).Add(groups, cells, notation) })
}
