// Package filelist turns the names of inputs, some of which are directories or patterns, into files.
package filelist

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
)

// A File is an input that is not a directory.
type File struct {
	Name string
	Info fs.FileInfo // nil for standard input
}

func (f File) isDirectory() bool { return f.Info != nil && f.Info.IsDir() }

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
	Directories []string // all that were searched, whole or for a pattern
}

// Expand returns the files of [Search], of which there must be some.
func Expand(names []string) ([]File, error) {
	list, err := Search(names)
	if err == nil && len(list.Files) == 0 && len(names) > 0 {
		err = fmt.Errorf("%s: the directory has no files but hidden ones, if any", names[0])
		if _, statErr := os.Stat(names[0]); statErr != nil {
			err = NoMatch(names[0])
		}
	}
	return list.Files, err
}

// Search puts, in place of each directory or pattern among the names, the regular files
// under it or matching it, in name order. It follows links, and leaves out hidden names and
// any file that is named or has been found already. The name "-" is standard input.
func Search(names []string) (List, error) { return searchAll(names, false) }

// SearchExisting is Search, but passes over any name that leads nowhere, and any pattern with no match.
func SearchExisting(names []string) (List, error) { return searchAll(names, true) }

func searchAll(names []string, missingOK bool) (List, error) {
	named, errs := statAll(names)
	s := search{seen: map[Key]bool{}}
	isPattern := func(i int) bool { return errs[i] != nil && IsPattern(names[i]) && leadsNowhere(errs[i]) }
	searches := false
	for i, file := range named {
		if errs[i] != nil && !isPattern(i) && (!missingOK || !leadsNowhere(errs[i])) {
			return List{}, errs[i]
		}
		searches = searches || isPattern(i) || file.isDirectory()
	}
	for _, file := range named {
		if searches && file.Info != nil && !file.isDirectory() {
			s.seen[KeyOf(file.Info)] = true
		}
	}
	for i, file := range named {
		var err error
		switch {
		case isPattern(i):
			err = s.visitMatches(file.Name, missingOK)
		case errs[i] != nil:
		case file.isDirectory():
			err = s.visit(file)
		default:
			s.Files = append(s.Files, file)
		}
		if err != nil {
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
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // it may have just been removed
		return explain(file.Name, err)
	}
	var names []string
	for _, entry := range entries {
		if !isHidden(entry.Name()) {
			// filepath.Join would resolve .. as if no name were a link.
			names = append(names, strings.TrimRight(file.Name, "/")+"/"+entry.Name())
		}
	}
	return s.visitAll(names)
}

func (s *search) visitAll(names []string) error {
	files, errs := statAll(names)
	for i, err := range errs {
		if leadsNowhere(err) { // such as a dangling link
			continue
		}
		if err == nil {
			err = s.visit(files[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func leadsNowhere(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.ENOTDIR)
}

// statAll describes each name, on several cores if there are many.
func statAll(names []string) ([]File, []error) {
	files, errs := make([]File, len(names)), make([]error, len(names))
	stat := func(from, to int) {
		for i := from; i < min(to, len(names)); i++ {
			files[i].Name = names[i]
			if names[i] == "-" {
				continue
			}
			if files[i].Info, errs[i] = os.Stat(names[i]); errs[i] != nil {
				errs[i] = explain(names[i], errs[i])
			}
		}
	}
	const leastShare = 256
	share := max(len(names)/runtime.GOMAXPROCS(0)+1, leastShare)
	var others sync.WaitGroup
	for from := share; from < len(names); from += share {
		others.Go(func() { stat(from, from+share) })
	}
	stat(0, share)
	others.Wait()
	return files, errs
}

// explain puts a name before the cause of err, in place of the system call.
func explain(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
