// Package filelist turns the names of inputs, some of which are directories, into files.
package filelist

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// A File is an input that is not a directory.
type File struct {
	Name string
	Info fs.FileInfo // nil for standard input
}

// A Key is the same for every name of a file, for as long as the file exists.
type Key struct{ Device, Inode uint64 }

// KeyOf returns the key of a file.
func KeyOf(info fs.FileInfo) Key {
	stat := info.Sys().(*syscall.Stat_t)
	return Key{uint64(stat.Dev), stat.Ino} //nolint:unconvert // its type depends on the system
}

// A List is what some names stand for.
type List struct {
	Files       []File
	Directories []string // all that were searched
}

// Expand returns the files of [Search], of which there must be some.
func Expand(names []string) ([]File, error) {
	list, err := Search(names)
	if err == nil && len(list.Files) == 0 && len(names) > 0 {
		err = fmt.Errorf("%s: the directory has no files but hidden ones, if any", names[0])
	}
	return list.Files, err
}

// Search puts, in place of each directory among the names, the regular files under
// it in name order. It follows links, and leaves out hidden names and any file
// that is named or has been found already. The name "-" is standard input.
func Search(names []string) (List, error) {
	named := make([]File, len(names))
	s := search{seen: make(map[Key]bool, len(names))}
	for i, name := range names {
		named[i].Name = name
		if name == "-" {
			continue
		}
		info, err := os.Stat(name)
		if err != nil {
			return List{}, explain(name, err)
		}
		named[i].Info = info
		if !info.IsDir() {
			s.seen[KeyOf(info)] = true
		}
	}
	for _, file := range named {
		if file.Info == nil || !file.Info.IsDir() {
			s.Files = append(s.Files, file)
		} else if err := s.visit(file); err != nil {
			return List{}, err
		}
	}
	return s.List, nil
}

type search struct {
	List
	seen map[Key]bool
}

func (s *search) visit(file File) error {
	key := KeyOf(file.Info)
	if s.seen[key] {
		return nil
	}
	s.seen[key] = true
	if file.Info.Mode().IsRegular() {
		s.Files = append(s.Files, file)
	}
	if !file.Info.IsDir() {
		return nil
	}
	s.Directories = append(s.Directories, file.Name)
	entries, err := os.ReadDir(file.Name)
	if err != nil {
		return explain(file.Name, err)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		// filepath.Join would resolve .. as if no name were a link.
		name := strings.TrimRight(file.Name, "/") + "/" + entry.Name()
		info, err := os.Stat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ELOOP): // a link that leads nowhere
		case err != nil:
			return explain(name, err)
		default:
			if err := s.visit(File{name, info}); err != nil {
				return err
			}
		}
	}
	return nil
}

// explain puts a name before the cause of err, in place of the system call.
func explain(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
