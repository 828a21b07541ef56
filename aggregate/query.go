// Package aggregate runs a query in the calling process, and holds the types that
// all queries share.
//
// [Fold] takes a text in memory, and [FoldReader] a stream. Both give a [Partial],
// which package merge turns into sorted rows:
//
//	partial, err := aggregate.FoldReader(query, "metrics.csv", file, reader.Options{})
//	...
//	result, err := merge.Finish(partial, merge.Options{})
//
// Package worker runs the same queries on every core, in crash-isolated processes.
package aggregate

import "github.com/rowfold/rowfold/internal/engine"

// A Query says what to compute, in the language of docs/queries.md. The zero Query is
// the challenge: the minimum, mean and maximum of the second column for each key in the first.
type Query struct {
	By    []string `json:"by,omitempty"`    // keys, such as "host" or "bucket(time,'5m')"; each may be a list with commas
	Stats []string `json:"stats,omitempty"` // statistics, such as "p99(ms)", likewise; the default is count
	Where string   `json:"where,omitempty"` // a condition, such as "status >= 500"

	// Since and Until keep the rows from one time and before another. Either may be a
	// duration ago, such as 30m. Time is their field or expression, if several could be meant.
	Since string `json:"since,omitempty"`
	Until string `json:"until,omitempty"`
	Time  string `json:"time,omitempty"`

	// Join names the file of a small table. Each row gets the fields of the table's row
	// that has its key, which On gives: "store=id" is the input's field, then the
	// table's. If JoinText is not nil, it is the table, and no file is read.
	Join     string `json:"join,omitempty"`
	On       string `json:"on,omitempty"`
	JoinText []byte `json:"joinText,omitzero"`

	Zone  string   `json:"zone,omitempty"`  // of buckets, and of times with no offset; the default is UTC
	Nulls []string `json:"nulls,omitempty"` // more spellings of a missing value
}

var (
	// ErrQuery matches every error that the query is to blame for, and not the input.
	ErrQuery = engine.ErrQuery

	// ErrMemory matches the error of one batch of rows that is too large for the memory
	// that a run may take. Any number of groups can go to disk.
	ErrMemory = engine.ErrMemory
)

// Rows accounts for every row that is not blank: Read = Used + Filtered + Skipped.
type Rows struct{ Read, Used, Filtered, Skipped int64 }

// A RowError is a bad row that ended a run, or was skipped in one.
type RowError struct {
	File  string `json:"file"`
	Line  int64  `json:"line"` // from 1
	Cause string `json:"cause"`
	Row   string `json:"row"` // as it is in the input; a long one is cut short
}

// Error names the file, the line and the cause.
func (e *RowError) Error() string { return (*engine.RowError)(e).Error() }
