package partial

import (
	"errors"
	"fmt"
	"time"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/wire"
)

// A State is what an aggregate.Partial holds.
type State struct {
	Groups
	saved.Origin

	Notes []string // on how the inputs were read

	// Taken says that a live run has gone on from the groups, and so may have added to them.
	Taken bool

	// Settled, if set, is the Groups less the rows of lines that may yet go on. The Origin is of these.
	Settled Groups
}

// Check returns an error unless s, which may be nil, has groups of its own.
func (s *State) Check() error {
	switch {
	case s == nil:
		return errors.New("the Partial is of no query")
	case s.Taken:
		return errors.New("the Partial was the From of a run, which took over its groups")
	}
	return nil
}

// ToKeep returns the groups to save, or to add to.
func (s *State) ToKeep() Groups {
	if s.Settled != nil {
		return s.Settled
	}
	return s.Groups
}

// Unfinished returns a note on the records that the Origin holds as text, unless some of them are among the Groups.
func (s *State) Unfinished() (notes []string) {
	var names []string
	for _, in := range s.Inputs {
		if in.Tracking != nil && len(in.Tracking.Tail) > 0 {
			names = append(names, in.Name)
		}
	}
	if len(names) == 0 || s.Settled != nil {
		return nil
	}
	return []string{UnfinishedNote(names)}
}

// UnfinishedNote says that the last records of some inputs are left out.
func UnfinishedNote(names []string) string {
	name := names[0]
	if len(names) > 1 {
		name += fmt.Sprintf(" and %d more", len(names)-1)
	}
	return name + ": its last line or record has not ended yet, and is not counted until it has"
}

// Rows accounts for every row that is not blank: Read = Used + Filtered + Skipped.
type Rows struct{ Read, Used, Filtered, Skipped int64 }

// Plus returns the rows of two results together.
func (r Rows) Plus(more Rows) Rows {
	return Rows{r.Read + more.Read, r.Used + more.Used, r.Filtered + more.Filtered, r.Skipped + more.Skipped}
}

// A Census is all that is known of some rows beside their groups. It is safe for concurrent use.
type Census interface {
	Rows() Rows

	// Note records what the head of an input showed.
	Note(source.Reading)

	// Evidence returns what the rows have shown of each field, for source.Needs.Known.
	Evidence() []content.Set

	// CheckReading returns a [*ReadingError] if some rows contradict how others were read.
	CheckReading() error

	// CheckFields returns an error that matches [ErrAbsent] if the query names a field that is
	// in no header and no record, and does not allow that. Empty input is no error.
	CheckFields() error

	// JoinNotes tells how a joined table was read, and how many rows it had no match for.
	JoinNotes() []string

	// Only returns the census of one of the queries, which shares its counts with this one.
	Only(query int) Census

	// Readings are those of a run of one query.
	Readings() blocks.Readings

	// Append encodes the census, and Merge adds what it wrote.
	Append(dst []byte) []byte
	Merge(*wire.Reader)
}

// Groups are the tallies of a run's queries over some rows.
type Groups interface {
	Census() Census

	// Only returns the groups of one of the queries, without copying them. Those of a Union are a Union.
	Only(query int) Groups

	// Encode gives write a prelude, the census and then the blocks, in as many pieces as it likes.
	Encode(write func([]byte) error) error

	// Spilled is how many bytes have gone to disk so far, and Close gives back that space.
	Spilled() int64
	Close()
}

// A Union is Groups that can grow, to the same state in any order and however the input
// was shared out. It is safe for concurrent use. Package merge makes one.
type Union interface {
	Groups

	// Options are what a Folder must have to encode for the Union.
	Options() Options

	// Merge adds what such a Folder encoded, which the caller must then leave alone.
	// After an error the Union is of no further use.
	Merge(encoded []byte) error

	// Add adds other groups of the same query, whose inputs come after the Union's.
	Add(Groups) error

	// Compact unites the groups that have come more than once, and gives back the space on disk that they took.
	Compact() error

	// These are for a run of one query with one key that is a bucket of time. They count rows only
	// if the query has a count of them, printed or not.

	// Buckets returns those that have a group, in order. BucketAt returns the one that holds a time, with no rows.
	Buckets() ([]Bucket, error)
	BucketAt(time.Time) Bucket

	// DropBefore forgets the buckets that start before t, and returns how many rows they had.
	DropBefore(t time.Time) (rows int64, err error)
}

// A Bucket is a span of time, in the query's zone, and how many rows are in it.
type Bucket struct {
	Start, End time.Time
	Rows       int64
}

// Tuning is what a run can tell a merge.Merger of the results to come. It changes no result.
type Tuning struct {
	Kernel    kernel.Kernel
	InputSize int64 // zero if it is not known
	Small     bool  // the groups are too few to be worth partitions
}
