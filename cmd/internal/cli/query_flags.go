package cli

import (
	"strings"

	"github.com/alecthomas/kong"

	"github.com/rowfold/rowfold/aggregate"
)

// QueryFlags say what to compute.
type QueryFlags struct {
	By    repeated `short:"b" placeholder:"KEYS" help:"Group by these fields or expressions, such as host,bucket(time,'5m'). The functions are if, coalesce, lower, upper, trim, length, substr, split, extract, replace, route, param, subnet, abs, floor, round, bin, logbin, bucket, time, strftime and ms; || joins text."`
	Stat  repeated `short:"s" placeholder:"STATS" help:"Statistics to compute, such as count,p99(ms): see the list below. The default is count."`
	Where repeated `short:"w" placeholder:"CONDITION" help:"Use only the rows where this holds, such as \"status >= 500 or took > '1s'\"."`
	TZ    string   `name:"tz" placeholder:"ZONE" help:"Time zone of buckets, and of times with no offset. The default is UTC."`
	Null  repeated `placeholder:"TEXT" help:"Read this text as a missing value too."`
}

// A repeated flag keeps each value whole. Kong's own lists refuse one that starts
// with a hyphen, as in --null -999.
type repeated []string

func (r *repeated) Decode(ctx *kong.DecodeContext) error {
	text, err := popText(ctx)
	*r = append(*r, text)
	return err
}

// Query returns the query that the flags spell.
func (f *QueryFlags) Query() aggregate.Query {
	where := strings.Join(f.Where, ") and (")
	if len(f.Where) > 1 {
		where = "(" + where + ")"
	}
	return aggregate.Query{By: f.By, Stats: f.Stat, Where: where, Zone: f.TZ, Nulls: f.Null}
}
