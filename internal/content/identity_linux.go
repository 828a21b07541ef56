package content

import (
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rowfold/rowfold/internal/filelist"
)

// IdentityOf returns the identity of an open file, which info describes.
func IdentityOf(f *os.File, info fs.FileInfo) Identity {
	return statx(int(f.Fd()), "", unix.AT_EMPTY_PATH, info)
}

// IdentityAt returns the identity of the file with a name, which info describes.
func IdentityAt(name string, info fs.FileInfo) Identity { return statx(unix.AT_FDCWD, name, 0, info) }

func statx(fd int, name string, flags int, info fs.FileInfo) Identity {
	id := Identity{Inode: filelist.KeyOf(info).Inode}
	var stat unix.Statx_t
	if unix.Statx(fd, name, flags, unix.STATX_BTIME, &stat) == nil && stat.Mask&unix.STATX_BTIME != 0 {
		id.Born = time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)).UnixNano()
	}
	return id
}
