package ingest

import (
	"io/fs"
	"os"
	"syscall"
)

// newSharedFile returns an empty file with no name.
func newSharedFile() (*os.File, error) {
	f, err := os.CreateTemp("", "rowfold")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// widen does nothing: the system sizes pipes by itself.
func widen(*os.File) {}

// bornAfter says whether f is known to have been made since info was noted.
func bornAfter(f *os.File, info fs.FileInfo) bool {
	now, err := f.Stat()
	return err == nil && now.Sys().(*syscall.Stat_t).Birthtimespec.Nano() > info.Sys().(*syscall.Stat_t).Ctimespec.Nano()
}

func adviseHugePages([]byte) {}
