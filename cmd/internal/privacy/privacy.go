// Package privacy keeps what is made from files from being read by anyone who
// could not read them all.
package privacy

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// The permission bits of each class of user.
const (
	group  fs.FileMode = 0o070
	others fs.FileMode = 0o007
)

// A Limit knows who may read every one of some files. The zero value is of no
// files, and allows everyone.
type Limit struct {
	// closed has the classes that a file with the given group shuts out.
	closed map[uint32]fs.FileMode
}

// Add takes account of one more file or directory. The path is for its access
// control list. A pipe or a device says nothing of who may read what it carries.
func (l *Limit) Add(path string, info fs.FileInfo) {
	mode := info.Mode()
	if !mode.IsRegular() && !mode.IsDir() {
		return
	}
	var closed fs.FileMode
	if mode&0o040 == 0 {
		closed |= group
	}
	if mode&0o004 == 0 {
		closed |= others
	}
	if hasACL(path) { // then the mode does not tell who is let in
		closed = group | others
	}
	l.close(groupOf(info), closed)
}

// OwnerOnly takes account of an input whose readers are unknown.
func (l *Limit) OwnerOnly() { l.close(0, group|others) }

func (l *Limit) close(gid uint32, classes fs.FileMode) {
	if classes == 0 {
		return
	}
	if l.closed == nil {
		l.closed = map[uint32]fs.FileMode{}
	}
	l.closed[gid] |= classes
}

// Mask returns the permissions that no output may have, whatever its group. It is
// for creating a file, which [Limit.Apply] then narrows further if need be.
func (l *Limit) Mask() (mask fs.FileMode) {
	for _, classes := range l.closed {
		mask |= classes
	}
	return mask
}

// Apply takes from a file or directory the permissions that are beyond the limit.
func (l *Limit) Apply(f *os.File) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	mask := l.Mask()
	for gid := range l.closed {
		if gid != groupOf(info) { // either class may hold users whom that input shuts out
			mask = group | others
		}
	}
	if info.Mode()&mask == 0 {
		return nil
	}
	return chmod(f, info.Mode()&^mask)
}

// Inherit gives f the permissions of a file that it will replace, and its group
// if the user may. The limit then covers that file's readers too.
func (l *Limit) Inherit(f *os.File, path string, old fs.FileInfo) error {
	_ = f.Chown(-1, int(groupOf(old))) // if it is refused, Apply shuts the other group out
	l.Add(path, old)
	return chmod(f, old.Mode().Perm()&^l.Mask())
}

// chmod accepts a refusal, which for one's own file means that its file system, such
// as FAT, has no permissions.
func chmod(f *os.File, mode fs.FileMode) error {
	err := f.Chmod(mode)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

func groupOf(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Gid }
