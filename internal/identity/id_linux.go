package identity

import (
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rowfold/rowfold/internal/filelist"
)

// Of returns the ID of an open file, which info describes.
func Of(f *os.File, info fs.FileInfo) ID {
	return statx(int(f.Fd()), "", unix.AT_EMPTY_PATH, info)
}

// At returns the ID of the file with a name, which info describes unless another has just taken the name.
func At(name string, info fs.FileInfo) ID { return statx(unix.AT_FDCWD, name, 0, info) }

func statx(fd int, name string, flags int, info fs.FileInfo) ID {
	id := ID{Inode: filelist.KeyOf(info).Inode}
	var stat unix.Statx_t
	if unix.Statx(fd, name, flags, unix.STATX_BTIME|unix.STATX_INO, &stat) == nil && stat.Mask&unix.STATX_BTIME != 0 {
		id = ID{stat.Ino, time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)).UnixNano()}
	}
	return id
}
