package identity

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// distinctiveSize is how many bytes of rows two inputs must share to be taken for
// one by their text alone. Fewer may well be the same by chance.
const distinctiveSize = 1 << 10

// A Record tells how much of which input was counted.
type Record struct {
	Fingerprint
	File

	// Start is where the rows begin, after any header.
	Start int64 `json:"start,omitempty"`

	// Unended says that the last line was counted although it had no newline.
	Unended bool `json:"unended,omitempty"`

	// The rest is for resuming the input.

	// Context is what the parser had learnt from earlier lines when it stopped.
	Context []byte `json:"context,omitempty"`
	// Newlines were counted before byte NewlinesTo, to number a bad row.
	Newlines   int64 `json:"newlines,omitempty"`
	NewlinesTo int64 `json:"newlinesTo,omitempty"`

	// These are only read, from states of version 2.

	// Lineage is shared by the records of one log and of its copies.
	Lineage uint64 `json:"lineage,omitempty"`
	// Truncated says that the file no longer holds this text.
	Truncated bool `json:"truncated,omitempty"`
	// Copy says that all of the text was counted from another file.
	Copy bool `json:"copy,omitempty"`
	// Absent says that the file was not among the inputs of the last run.
	Absent bool `json:"absent,omitempty"`
}

// A File is what is known of an input beside its text. It is zero for a pipe.
type File struct {
	Base string `json:"base,omitempty"` // its name, without the directory
	ID
	Modified int64 `json:"modified,omitempty"` // in Unix nanoseconds

	// Packed is set for a compressed file, and is the same while its stored bytes are.
	Packed string `json:"packed,omitempty"`
}

// An ID stays with a file when it is renamed. The device is no part of it,
// since its number may change when the machine restarts.
type ID struct {
	Inode uint64 `json:"inode,omitempty"`
	Born  int64  `json:"born,omitempty"` // in Unix nanoseconds, where the file system tells
}

// Is says whether two IDs are known, and are of one file.
func (id ID) Is(other ID) bool { return id.Inode != 0 && id == other }

// HasRows says whether any of the text comes after the header.
func (r *Record) HasRows() bool { return r.Length > r.Start }

// Distinctive says whether there is enough text to know the input by.
func (r *Record) Distinctive() bool { return r.Length-r.Start >= distinctiveSize }

// Overlaps says whether two records count some of the same rows.
func (r *Record) Overlaps(other *Record) bool {
	if !r.HasRows() || !other.HasRows() || !r.Agrees(other.Fingerprint) {
		return false
	}
	if r.Length > other.Length {
		r, other = other, r
	}
	switch shareARow := r.Length == other.Length || r.marksARow(); {
	case shareARow && r.Distinctive() && other.Distinctive():
		return true
	case r.isObject() || other.isObject(): // it has no inode or birth to tell it from a copy by
		return shareARow && (r.Length == other.Length || r.NamedLike(other.File))
	}
	return r.Is(other.ID) || r.MadeFrom(other.File) || other.MadeFrom(r.File)
}

// marksARow says whether any mark covers a row. A lone row with no newline has none, so it agrees with every longer text.
func (r *Record) marksARow() bool {
	return !r.Unended || r.HasLines() || r.Start == 0 && len(r.Lines) > 0
}

func (f File) isObject() bool { return f.Base != "" && f.Inode == 0 }

// NamedLike says whether two inputs have one name, but for rotation and compression.
func (f File) NamedLike(other File) bool {
	names := append(Stems(other.Base), other.Base)
	return slices.ContainsFunc(append(Stems(f.Base), f.Base), func(name string) bool { return slices.Contains(names, name) })
}

// MadeFrom says whether f is named and dated as a rotated or compressed copy of original would be.
func (f File) MadeFrom(original File) bool {
	stems := Stems(f.Base)
	named := slices.Contains(stems, original.Base)
	if f.Packed != "" { // app.log.1 becomes app.log.2.gz
		named = named || slices.ContainsFunc(Stems(original.Base), func(stem string) bool { return slices.Contains(stems, stem) })
	}
	return named && f.Modified >= original.Born && (f.Packed != "" || f.Born == 0 || f.Born > original.Born)
}

var packedSuffixes = []string{".gz", ".bgz", ".zst", ".zstd", ".bz2", ".xz"}

// UnpackedName returns a file's name without any suffix of compression.
func UnpackedName(name string) string {
	if suffix := filepath.Ext(name); slices.Contains(packedSuffixes, suffix) {
		return strings.TrimSuffix(name, suffix)
	}
	return name
}

// dateDigits is the fewest digits that are a date, and not the number of a rotated file.
const dateDigits = 6

// Stems returns the names that a file may have had before it was compressed or
// rotated: for app.log.2.gz, app.log.2 and app.log. A date may stand for the number.
func Stems(base string) (stems []string) {
	name := UnpackedName(base)
	if name != base {
		stems = append(stems, name)
	}
	digits := 0
	for i := len(name) - 1; i > 0; i-- {
		switch c := name[i]; {
		case unicode.IsDigit(rune(c)):
			digits++
		case c != '.' && c != '-' && c != '_':
			return stems
		case digits >= dateDigits, c == '.' && digits > 0 && digits == len(name)-1-i:
			stems = append(stems, name[:i])
		}
	}
	return stems
}
