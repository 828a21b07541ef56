package fault

import (
	"errors"
	"fmt"
)

// ErrChanged reports a file that shrank, or was rewritten or replaced, while it was being read.
var ErrChanged = errors.New("the file changed while it was being read")

// A RowError is a bad row that ended a run, or was skipped in one.
type RowError struct {
	File   string `json:"file"`
	Line   int64  `json:"line"`             // from 1; zero if the lines have not been counted
	Offset int64  `json:"offset,omitempty"` // of its first byte, in the unpacked text
	Cause  string `json:"cause"`
	Row    string `json:"row"` // as it is in the input; a long one is cut short
}

// Error names the file, the line and the cause.
func (e *RowError) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause) }

// MaxRowText is the most bytes of a row that a RowError keeps.
const MaxRowText = 400

// RowText returns as much of a row as a RowError keeps.
func RowText(row []byte) string { return string(row[:min(len(row), MaxRowText)]) }

// ErrUnavailable matches a failure of S3 that another try may not meet.
var ErrUnavailable = errors.New("S3 is unavailable")
