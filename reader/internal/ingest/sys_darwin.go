package ingest

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/rowfold/rowfold/internal/osfile"
)

// newSharedFile returns an empty file with no name.
func newSharedFile() (*os.File, error) { return osfile.Temp("") }

// bornAfter says whether f is known to have been made since info was noted.
func bornAfter(f *os.File, info fs.FileInfo) bool {
	now, err := f.Stat()
	return err == nil && now.Sys().(*syscall.Stat_t).Birthtimespec.Nano() > info.Sys().(*syscall.Stat_t).Ctimespec.Nano()
}

func adviseHugePages([]byte) {}
