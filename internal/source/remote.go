package source

import (
	"fmt"
	"io/fs"
	"strings"
)

// ObjectScheme starts the name of an object.
const ObjectScheme = "s3://"

// IsObject says whether a name is of objects in a store, and not of files.
func IsObject(name string) bool { return strings.HasPrefix(name, ObjectScheme) }

// NoObject returns the error of a name that stands for no object.
func NoObject(name string) error { return fmt.Errorf("%s: %w", name, noObjectError{}) }

type noObjectError struct{}

func (noObjectError) Error() string { return "no object matches, as a key, a directory or a pattern" }
func (noObjectError) Unwrap() error { return fs.ErrNotExist }

// SmallObject is the size up to which a remote input is fetched whole, in one request, when it is opened.
const SmallObject = 1 << 20
