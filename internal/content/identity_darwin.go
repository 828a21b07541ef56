package content

import (
	"io/fs"
	"os"
	"syscall"
)

// IdentityOf returns the identity of an open file, which info describes.
func IdentityOf(f *os.File, info fs.FileInfo) Identity { return IdentityAt(f.Name(), info) }

// IdentityAt returns the identity of the file with a name, which info describes.
func IdentityAt(_ string, info fs.FileInfo) Identity {
	stat := info.Sys().(*syscall.Stat_t)
	return Identity{Inode: stat.Ino, Born: stat.Birthtimespec.Nano()}
}
