package ledger

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/identity"
)

// A Rotated file is one that rotation has made of a named log, beside it.
type Rotated struct {
	filelist.File

	// Recent says that it was started after the log was first read, so all its lines
	// were once the log's. Of any other, only what continues an entry is to be read.
	Recent bool
}

// FindRotated returns the rotated files of the named logs. It adds to since, which
// is as saved.Origin.Logs, each log that is not there yet.
func FindRotated(names []string, since map[string]int64) ([]Rotated, error) {
	var dirs []string
	logs := map[string]map[string]string{} // their paths, by directory as it was named and then by base name
	for _, name := range names {
		dir, base := filepath.Split(name)
		if logs[dir] == nil {
			logs[dir], dirs = map[string]string{}, append(dirs, dir)
		}
		logs[dir][base] = Path(name)
	}

	var rotated []Rotated
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir + ".")
		if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		fresh := map[string]int64{}
		for _, entry := range entries {
			stems := append(identity.Stems(entry.Name()), entry.Name())
			named := logs[dir][entry.Name()] != ""
			stems = slices.DeleteFunc(stems, func(stem string) bool { return logs[dir][stem] == "" })
			isNew := func(stem string) bool { return since[logs[dir][stem]] == 0 }
			if len(stems) == 0 || named && !slices.ContainsFunc(stems, isNew) {
				continue
			}
			name := dir + entry.Name()
			info, err := os.Stat(name)
			if err != nil || !info.Mode().IsRegular() { // it has been rotated on, and is found next time
				continue
			}
			modified, born := info.ModTime().UnixNano(), identity.At(name, info).Born
			recent := false
			for _, stem := range stems {
				if path := logs[dir][stem]; isNew(stem) {
					fresh[path] = max(fresh[path], modified, 1)
				} else if modified > since[path] && (born == 0 || born > since[path]) {
					recent = true
				}
			}
			if !named {
				rotated = append(rotated, Rotated{filelist.File{Name: name, Info: info}, recent})
			}
		}
		maps.Copy(since, fresh)
	}
	return rotated, nil
}

// FindMoved returns the files that the named logs were, if they now have other names in the same directory.
func FindMoved(names []string, were map[string]identity.ID) (moved []filelist.File) {
	wanted := map[string][]identity.ID{} // by directory
	for _, name := range names {
		id, known := were[name]
		if info, err := os.Stat(name); known && (err != nil || identity.At(name, info) != id) {
			dir, _ := filepath.Split(name)
			wanted[dir] = append(wanted[dir], id)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(wanted)) {
		entries, _ := os.ReadDir(dir + ".") // what is not found is reported as gone
		for _, entry := range entries {
			name := dir + entry.Name()
			if info, err := entry.Info(); err == nil && slices.Contains(wanted[dir], identity.At(name, info)) {
				moved = append(moved, filelist.File{Name: name, Info: info})
			}
		}
	}
	return moved
}

// WithTargets adds to the names of logs what those that are links lead to, since that is what is rotated.
func WithTargets(names []string) []string {
	for _, name := range names {
		if info, err := os.Lstat(name); err != nil || info.Mode().Type() != fs.ModeSymlink {
			continue
		}
		if target, err := filepath.EvalSymlinks(name); err == nil {
			names = append(names, target)
		}
	}
	return names
}

// Path returns the key of a log in saved.Origin.Logs.
func Path(name string) string {
	if path, err := filepath.Abs(name); err == nil {
		return path
	}
	return name
}

// ForgetMissing removes from a map by path the logs that are neither named nor there any longer.
func ForgetMissing[V any](logs map[string]V, names []string) {
	named := map[string]bool{}
	for _, name := range names {
		named[Path(name)] = true
	}
	maps.DeleteFunc(logs, func(path string, _ V) bool {
		if named[path] {
			return false
		}
		_, err := os.Lstat(path)
		return errors.Is(err, fs.ErrNotExist)
	})
}
