// Package aggregate compiles a query, and folds rows into exact tallies that can be merged.
//
// [Compile] makes a [Plan] of a [Query], and a [Folder] folds the ranges of an input by it. [Fold]
// and [FoldReader] do all that for one text or stream. Each gives a [Partial], which package
// merge turns into sorted rows:
//
//	partial, err := aggregate.FoldReader(query, "metrics.csv", file, reader.Options{})
//	...
//	result, err := merge.Finish(partial, merge.Options{})
//
// Package worker runs the same queries on every core, in crash-isolated processes.
package aggregate

import (
	"time"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
)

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

	// Now is the moment that 'now', 'today' and '1h ago' count from. The default is when the query is compiled.
	Now time.Time `json:"now,omitzero"`

	// Join names the file of a small table. Each row gets the fields of the table's row
	// that has its key, which On gives: "store=id" is the input's field, then the
	// table's. If JoinText is not nil, it is the table, which must not change, and no file is read.
	Join     string `json:"join,omitempty"`
	On       string `json:"on,omitempty"`
	JoinText []byte `json:"joinText,omitzero"`

	Zone  string   `json:"zone,omitempty"`  // of buckets, and of times with no offset; the default is UTC
	Nulls []string `json:"nulls,omitempty"` // more spellings of a missing value

	// Unprinted are expressions whose statistics are kept with no column, for merge.Options.Having.
	Unprinted []string `json:"unprinted,omitempty"`

	// AllowAbsent reads a field that no record has as missing, where otherwise it is an error.
	AllowAbsent bool `json:"allowAbsent,omitempty"`

	// Several, if set, are answered in one pass, and [Partial.Only] picks out an answer by its Name. Of
	// the fields above only Time, Now, Unprinted and AllowAbsent may then be set, and they hold for each.
	Several []Query `json:"several,omitempty"`
	Name    string  `json:"name,omitempty"`

	// Presentation is kept in a saved result, and changes no tally. The command has its titles and orders there.
	Presentation string `json:"presentation,omitempty"`
}

// IsChallenge says whether q asks for the default job.
func (q Query) IsChallenge() bool {
	return len(q.By) == 0 && len(q.Stats) == 0 && q.Where == "" && !q.hasPeriod() && q.Join == "" && q.Name == "" && len(q.Several) == 0
}

var (
	// ErrQuery matches every error that the query is to blame for, and not the input.
	ErrQuery = fault.ErrQuery

	// ErrMemory matches the error of one batch of rows that is too large for the memory
	// that a run may take. Any number of groups can go to disk.
	ErrMemory = fault.ErrMemory
)

// Rows accounts for every row that is not blank.
//
//	Read, Used, Filtered, Skipped int64 // the first is the sum of the others
//
//	Plus(more Rows) Rows // those of two results together
type Rows = partial.Rows

// A RowError is a bad row that ended a run, or was skipped in one. A pointer to it is an error.
//
//	File string
//	Line int64   // from 1; zero if the lines have not been counted
//	Offset int64 // of its first byte, in the unpacked text
//	Cause string
//	Row string   // as it is in the input; a long one is cut short
//
//	Error() string // names the file, the line and the cause
type RowError = fault.RowError

// opaque hides what only the other stages may use of a type.
type opaque[T any] = handle.Of[T]
