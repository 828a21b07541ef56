package ledger

import (
	"cmp"
	"path/filepath"
	"slices"
)

// A directory is the names in one. Its files are looked at only as far as is needed.
type directory struct {
	paths, subdirs []string
	derived        map[string][]string // the paths, by each name that they may have been rotated from
	staged         map[string]string   // those that wait to be compressed, by their unstagedName
}

func (u *update) directory(path string) *directory {
	d := u.dirs[path]
	if d == nil {
		d = &directory{derived: map[string][]string{}, staged: map[string]string{}}
		u.dirs[path] = d
		d.paths, d.subdirs = u.disk.Dir(path)
		for _, file := range d.paths {
			if name := unstagedName(file); name != file {
				d.staged[name] = file
			}
			if f, listed := u.files[file]; !listed || u.taken[f.ID] == nil {
				for _, base := range originals(filepath.Base(file)) {
					d.derived[base] = append(d.derived[base], file)
				}
			}
		}
	}
	return d
}

// twinOf returns the path of the file that another would be compressed or copied from, or its own if it is not named so.
func (u *update) twinOf(path string) string {
	name := twinName(path)
	if name == path || unstagedName(path) != path {
		return path
	}
	return cmp.Or(u.directory(filepath.Dir(path)).staged[name], name)
}

func (u *update) stat(path string) (File, bool) {
	f, listed := u.files[path]
	if !listed {
		if f, listed = u.disk.Stat(path); !listed || f.Path != path { // a link is no file of its own
			return File{}, false
		}
		if input, isInput := u.byID[f.ID]; isInput {
			return input, true
		}
		f.Log = ""
		u.files[path], u.byID[f.ID] = f, f
	}
	return f, true
}

// free returns the files at some paths that hold no known text, oldest first.
func (u *update) free(paths []string) (files []File) {
	for _, path := range paths {
		if f, ok := u.stat(path); ok && u.taken[f.ID] == nil {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, compareAge)
	return slices.Compact(files)
}

// derived returns the free files that are named after a log, and lie beside it.
func (u *update) derived(home string) []File {
	return u.free(u.directory(filepath.Dir(home)).derived[filepath.Base(home)])
}

// archived returns those that lie in a directory beside it.
func (u *update) archived(home string) []File {
	return u.derivedIn(u.directory(filepath.Dir(home)).subdirs, home)
}

// mostNeighbours is how many directories beside a log's own are worth searching.
const mostNeighbours = 256

// archivedAside returns those that lie in a directory beside its own, which is not that of a log of the same name.
func (u *update) archivedAside(home string) []File {
	dirs := u.directory(filepath.Dir(filepath.Dir(home))).subdirs
	if len(dirs) > mostNeighbours {
		return nil
	}
	return u.derivedIn(slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		namesake := filepath.Join(dir, filepath.Base(home))
		return slices.ContainsFunc(u.namedBy(filepath.Base(home)), func(t *text) bool { return t.Home == namesake })
	}), home)
}

func (u *update) derivedIn(dirs []string, home string) []File {
	var paths []string
	for _, dir := range dirs {
		if _, hasItsOwn := u.stat(filepath.Join(dir, filepath.Base(home))); !hasItsOwn {
			paths = append(paths, u.directory(dir).derived[filepath.Base(home)]...)
		}
	}
	return u.free(paths)
}
