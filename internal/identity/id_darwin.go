package identity

import (
	"io/fs"
	"os"
	"syscall"
)

// Of returns the ID of an open file, which info describes.
func Of(f *os.File, info fs.FileInfo) ID { return At(f.Name(), info) }

// At returns the ID of the file with a name, which info describes.
func At(_ string, info fs.FileInfo) ID {
	stat := info.Sys().(*syscall.Stat_t)
	return ID{Inode: stat.Ino, Born: stat.Birthtimespec.Nano()}
}
