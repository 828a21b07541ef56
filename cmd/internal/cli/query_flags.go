package cli

import (
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/reader"
)

// QueryFlags say what to compute.
type QueryFlags struct {
	By    repeated `short:"b" placeholder:"KEYS" help:"Group by these fields or expressions, such as host,bucket(time,'5m'). The functions are ${functions}; || joins text."`
	Stat  repeated `short:"s" placeholder:"STATS" help:"Statistics to compute, such as count,p99(ms): see the list below. The default is count."`
	Where repeated `short:"w" placeholder:"CONDITION" help:"Use only the rows where this holds, such as \"status >= 500 or took > '1s'\"."`
	Since string   `placeholder:"TIME" help:"Use only the rows from this time on: a time such as 2026-03-01T08, or a duration ago such as 30m."`
	Until string   `placeholder:"TIME" help:"Use only the rows before this time, or duration ago. A date is its first instant, so that day is left out."`
	Time  string   `placeholder:"FIELD" help:"The field or expression for --since and --until, where several could be meant."`
	Join  repeated `placeholder:"FILE" help:"Add the fields of the row of this small table that has the key of --on. Rows with no match stay."`
	On    repeated `placeholder:"A=B" help:"The key of --join: the input's field and the table's, or one name that both have."`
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

// Query returns the query that the flags spell. It reads any table to join, and
// the clock, so that every machine of a run is given the same ones.
func (f *QueryFlags) Query(read reader.Options) (q aggregate.Query, err error) {
	if q, err = f.query(); err == nil {
		err = q.LoadJoin(read)
	}
	return q, err
}

// started is the time that "now" means in every query of a command.
var started = time.Now().Truncate(time.Millisecond)

func (f *QueryFlags) query() (q aggregate.Query, err error) {
	q = aggregate.Query{
		By: f.By, Stats: f.Stat, Where: joinConditions("and", f.Where...), Zone: f.TZ, Nulls: f.Null,
		Since: f.Since, Until: f.Until, Time: f.Time, Now: started,
	}
	switch {
	case f.Time != "" && f.Since == "" && f.Until == "":
		return q, Usagef("--time picks the field for --since or --until, and neither is given")
	case len(f.Join) > 1:
		return q, Usagef("only one table can be joined")
	case (len(f.Join) == 0) != (len(f.On) == 0):
		return q, Usagef("--join and --on go together, as in --join stores.csv --on store=id")
	case len(f.Join) == 1:
		q.Join, q.On = f.Join[0], strings.Join(f.On, ",")
	}
	return q, nil
}

// DependsOnClock says whether the query would be another if it were run a moment later.
func (f *QueryFlags) DependsOnClock() bool {
	_, sinceAgo := times.Ago(f.Since, started)
	_, untilAgo := times.Ago(f.Until, started)
	return sinceAgo || untilAgo
}

// functionNames lists the functions, for the help.
func functionNames() string {
	var names []string
	for name := range aggregate.Functions() {
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}
