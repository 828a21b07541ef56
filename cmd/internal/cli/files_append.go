package cli

import (
	"cmp"
	"io"
	"os"
	"slices"

	"github.com/rowfold/rowfold/internal/osfile"
)

// An Appender adds to the end of a file, which it makes if there is none.
type Appender struct {
	file    io.Writer
	holding bool
	held    *os.File // nil until something is held
}

// Append returns an Appender for the file that a flag names. That may not be an input, unless it
// is in a directory that is, and an earlier run may have left it there.
func (f *Files) Append(flag, name string, afterARun bool) (*Appender, error) {
	a := new(Appender)
	old, err := os.Stat(name)
	if err != nil || !old.Mode().IsRegular() {
		a.file, err = f.CreateLog(flag, name)
		return a, err
	}
	isNamed := slices.ContainsFunc(f.inputs, func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, old)
	})
	limit, isInput := f.examineInputs(old)
	if isInput && (isNamed || !afterARun && old.Size() > 0) {
		return nil, Usagef("%s %s would add to an input, which not even --force allows", flag, name)
	}
	path, err := followLinks(name)
	if err == nil {
		err = f.claim(flag, path)
	}
	if err != nil {
		return nil, unwritable(name, err)
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		a.file, err = f.keep(&outputFile{name, file, file.Sync, file.Close, file.Close}), limit.Apply(file)
	}
	return a, unwritable(name, err)
}

// Hold keeps all that is written from now on out of the file, until each Flush.
func (a *Appender) Hold() { a.holding = true }

func (a *Appender) Write(p []byte) (n int, err error) {
	if !a.holding {
		return a.file.Write(p)
	}
	if a.held == nil {
		if a.held, err = osfile.Temp(""); err != nil {
			return 0, err
		}
	}
	return a.held.Write(p)
}

// Flush adds what is held to the file.
func (a *Appender) Flush() error {
	if a.held == nil {
		return nil
	}
	size, err := a.held.Seek(0, io.SeekCurrent)
	if err == nil {
		_, err = io.Copy(a.file, io.NewSectionReader(a.held, 0, size))
	}
	_, errSeek := a.held.Seek(0, io.SeekStart)
	return cmp.Or(err, errSeek)
}
