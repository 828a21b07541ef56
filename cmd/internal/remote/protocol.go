package remote

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rowfold/rowfold/internal/fault"
)

// The companion is started with --version and with serveVariable set to the stall timeout.
// It prints a greeting, where a release that cannot serve prints its version and ends.
// Then it reads requests from requestsFile, and writes replies to standard output. Both
// are gobs. Any number of requests may be under way, and their replies are interleaved.
const (
	companionName = "rowfold-cluster"
	serveVariable = "ROWFOLD_SERVE_OBJECTS"
	requestsFile  = 3
	protocol      = "objects/1"
)

// A request is a Find, or a Fetch if it has an Object.
type request struct {
	ID   uint64
	Name string

	Object         *Snapshot
	Offset, Length int64
}

// A reply is followed by Length bytes of an object. One with no bytes is the last to its request.
type reply struct {
	ID     uint64
	Length int64

	Found   []Snapshot
	Failure *failure
}

// A failure is an error from the other process.
type failure struct {
	Text                 string
	Changed, Unavailable bool
}

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	return &failure{err.Error(), errors.Is(err, fault.ErrChanged), errors.Is(err, fault.ErrUnavailable)}
}

func (f *failure) Error() string { return f.Text }

func (f *failure) Is(target error) bool {
	return f.Changed && target == fault.ErrChanged || f.Unavailable && target == fault.ErrUnavailable
}

func greeting(version string) string { return fmt.Sprintln(companionName, version, protocol) }

// isSameRelease says whether a greeting comes from a companion of this version. Uncommitted
// changes do not count, and a build that does not know its version is judged by its protocol alone.
func isSameRelease(greeted, version string) bool {
	theirs, named := strings.CutPrefix(greeted, companionName+" ")
	theirs, serves := strings.CutSuffix(theirs, " "+protocol+"\n")
	isUnknown := func(version string) bool { return version == "" || version == "(devel)" }
	same := strings.TrimSuffix(theirs, "+dirty") == strings.TrimSuffix(version, "+dirty")
	return named && serves && (same || isUnknown(theirs) || isUnknown(version))
}
