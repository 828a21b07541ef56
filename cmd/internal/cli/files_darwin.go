package cli

import (
	"errors"
	"io/fs"
	"os"
)

// macOS has no files without names.

func openUnnamed(string, fs.FileMode) (*os.File, error) { return nil, errors.ErrUnsupported }

func link(*os.File, string) error { return errors.ErrUnsupported }
