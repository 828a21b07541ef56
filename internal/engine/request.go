package engine

import "github.com/rowfold/rowfold/internal/ingest"

// A Request is a query as a user gives it. It has the fields of aggregate.Query,
// which this package cannot import, so that one converts to the other.
type Request struct {
	By, Stats          []string
	Where              string
	Since, Until, Time string
	Join, On           string
	JoinText           []byte
	Zone               string
	Nulls              []string
}

// Load reads the table to join, unless there is none or it has been read.
func (r *Request) Load(o ingest.Options) (err error) {
	if r.Join != "" && r.JoinText == nil {
		o.SkipLines = 0 // which is for the inputs
		r.JoinText, err = readTable(r.Join, o)
	}
	return err
}

// Query returns the query of a loaded request. It also keeps any statistics that
// the unprinted expressions use.
func (r Request) Query(unprinted ...string) Query {
	q := Query{By: r.By, Stats: r.Stats, Where: r.Where, Since: r.Since, Until: r.Until, Time: r.Time, Zone: r.Zone, Nulls: r.Nulls}
	if r.Join != "" {
		q.Join = &Join{Name: r.Join, On: r.On, Text: r.JoinText}
	}
	for _, e := range unprinted {
		if e != "" {
			q.Unprinted = append(q.Unprinted, e)
		}
	}
	return q
}
