package cli

import (
	"fmt"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/exactjson"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
)

// A presentation says how to show the answers to several queries. It travels as the
// Presentation of their Query, so that `rowfold merge` and the cluster show them as the run would.
type presentation struct {
	Title   string           `json:"title,omitempty"`
	Compact bool             `json:"compact,omitempty"`
	Panels  map[string]panel `json:"panels,omitempty"` // by the query's name

	// Overview is the file of queries that stood in for no query, so that a state can go on with it.
	Overview string `json:"overview,omitempty"`
}

type panel struct {
	Title     string        `json:"title,omitempty"`
	Order     merge.Options `json:"order,omitzero"`
	Precision *int          `json:"precision,omitempty"`
	Bars      bool          `json:"bars,omitempty"`
}

// Query returns the run of the file's queries. The flags that were given hold for each, above its own settings.
func (f *QueriesFile) Query(given QueryFlags, read reader.Options) (run aggregate.Query, err error) {
	shown, tables := presentation{f.Title, f.Compact, map[string]panel{}, f.overview}, map[string][]byte{}
	for _, each := range f.queries {
		settings := querySettings{QueryFlags: given}.over(each.querySettings)
		q, err := settings.query()
		if err == nil {
			q.Zone, err = times.ResolveZone(q.Zone) // "local" means this machine's zone, on every machine
		}
		if q.JoinText = tables[q.Join]; err == nil {
			err = q.LoadJoin(read)
		}
		if err != nil {
			return run, &fault.SettingError{Query: each.name, Err: fault.Query(err)}
		}
		order, _ := settings.Order() // it was checked with the file
		q.Name, tables[q.Join] = each.name, q.JoinText
		shown.Panels[q.Name] = panel{settings.Title, order, settings.Precision, settings.Bars}
		run.Several = append(run.Several, q)
	}
	text, err := exactjson.Marshal(shown)
	run.Presentation = string(text)
	return run, err
}

func presentationOf(q aggregate.Query) (p presentation, err error) {
	if q.Presentation != "" {
		if err := exactjson.Unmarshal([]byte(q.Presentation), &p); err != nil {
			return p, fmt.Errorf("the titles and orders of the queries cannot be read: %w", err)
		}
	}
	return p, nil
}

// order returns a query's options, with those of the command line above them. If only
// one query is to be printed, they are for that one.
func (p presentation) order(name string, given merge.Options, only string) merge.Options {
	own := p.Panels[name].Order
	if only != "" && name != only {
		given = merge.Options{AllowAbsent: given.AllowAbsent}
	}
	given.Having, given.FailIf = joinConditions("and", own.Having, given.Having), joinConditions("or", own.FailIf, given.FailIf)
	return overlay(given, own)
}
