package ingest

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// newSharedFile returns an empty file with no name, kept in memory.
func newSharedFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("rowfold", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "shared memory"), nil
}

// bornAfter says whether f is known to have been made since info was noted.
func bornAfter(f *os.File, info fs.FileInfo) bool {
	var now unix.Statx_t
	err := unix.Statx(int(f.Fd()), "", unix.AT_EMPTY_PATH, unix.STATX_BTIME, &now)
	return err == nil && now.Mask&unix.STATX_BTIME != 0 &&
		time.Unix(now.Btime.Sec, int64(now.Btime.Nsec)).After(time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix()))
}

// adviseHugePages has a cold file read in pieces of 2 MiB, which is quicker, and
// which then take one page fault each for as long as they stay in the cache.
func adviseHugePages(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_HUGEPAGE) // only advice
}
