package saved

import (
	"slices"
	"time"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/source"
)

// Live is what a state remembers beside its counted inputs.
type Live struct {
	// Looked is when the inputs were last listed, in Unix nanoseconds.
	Looked int64 `json:"looked"`

	// Path is where the state was kept then. One that is elsewhere now may have been copied with its logs.
	Path string `json:"path,omitempty"`

	// Window is the one that the state was last run with.
	Window time.Duration `json:"window,omitempty"`

	// Mark is the decimal mark that a flag gave its rows, or 0.
	Mark byte `json:"mark,omitempty"`

	// Starts has where the window of each query starts, if there are several.
	Starts []time.Time `json:"starts,omitempty"`

	// Uncounted are files beside the logs that must never be taken for new lines.
	Uncounted []CountedInput `json:"uncounted,omitempty"`
}

// Join returns what holds for two results together. Either may be nil.
func (l *Live) Join(other *Live) *Live {
	if l == nil {
		return other
	} else if other == nil {
		return l
	}
	return &Live{
		Looked: max(l.Looked, other.Looked), Window: max(l.Window, other.Window), Mark: max(l.Mark, other.Mark),
		Uncounted: slices.Concat(l.Uncounted, other.Uncounted),
	}
}

// A Role says what a file is to its log.
type Role string

// These are the roles.
const (
	Current   Role = ""          // the log's name leads to it
	Rotated   Role = "rotated"   // it holds earlier lines of the log
	Copy      Role = "copy"      // it holds nothing that another file does not
	Bystander Role = "bystander" // it is named like a rotated file, but no rotation was seen to make it
	Pipe      Role = "pipe"      // it is no file
)

// Tracking is what a state needs, beside an input's content, to go on reading it.
type Tracking struct {
	// Log is the absolute name that the input was found by. Home is the path that this led to,
	// if it is a link, and Path is where the file is now, if it has moved from there.
	Log  string `json:"log,omitempty"`
	Home string `json:"home,omitempty"`
	Path string `json:"path,omitempty"`

	Role       Role `json:"role,omitempty"`
	Generation int  `json:"generation,omitempty"` // later lines of a log have a higher one

	Size   int64 `json:"size,omitempty"`   // as stored, when it was last seen
	Unread bool  `json:"unread,omitempty"` // it has changed since it was last read to its end
	Gone   int64 `json:"gone,omitempty"`   // when it was found to be, in Unix nanoseconds

	// Seen is the start of the text, for as long as more of it has been seen than counted.
	Seen *identity.Fingerprint `json:"seen,omitempty"`

	Format *source.Format `json:"format,omitempty"`

	// Tail is the unfinished record after what was counted. Cut says that the log was
	// truncated after this text, so the next generation may start in the middle of a line.
	Tail []byte `json:"tail,omitempty"`
	Cut  bool   `json:"cut,omitempty"`

	// Refusal says why the tail is no row if it proves to be the last, which only its file can show.
	Refusal *Refusal `json:"refusal,omitempty"`

	// Gap says that lines may be missing between this text and the next generation.
	Gap bool `json:"gap,omitempty"`

	// Joined bytes at the start of the text ended a record of the generation before. Spent bytes
	// after the content were counted too, as that or as a tail. Torn says that they end within a line.
	Joined int64 `json:"joined,omitempty"`
	Spent  int64 `json:"spent,omitempty"`
	Torn   bool  `json:"torn,omitempty"`

	// Ending knows the last lines of a pipe, should another pipe repeat them.
	Ending *Ending `json:"ending,omitempty"`

	// Marks know lines at even steps through one of the latest pipes, should another start among them.
	Marks []Mark `json:"marks,omitempty"`

	// LastLines has the CRC-32 of each of such a pipe's last lines.
	LastLines []uint32 `json:"lastLines,omitempty"`
}

// A Refusal is the fault of a line.
type Refusal struct {
	Line  int64  `json:"line"`
	Cause string `json:"cause"`
}

// An Ending stands for the last bytes of a text.
type Ending struct {
	LineLength int    `json:"lineLength"` // of the last line
	LineSum    uint32 `json:"lineSum"`    // its CRC-32
	Digest     []byte `json:"digest"`     // of the last KiB
}

// A Mark is the ending of the first so many bytes of a text.
type Mark struct {
	At int64 `json:"at"`
	Ending
}
