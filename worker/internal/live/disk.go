package live

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/worker/internal/ledger"
)

// A disk is the [ledger.Disk] of the real file system.
type disk struct {
	job     *Job
	watcher *watcher // nil unless following
	names   []string // the inputs that are not pipes
	workDir string
	state   string // see ledger.Listing

	ignored  map[filelist.Key]bool
	resolved map[string]string      // the real path of each directory, as it was named
	known    map[string]ledger.File // by name: the inputs of the last look that are no links
	openFiles
}

func newDisk(job *Job, w *watcher) *disk {
	d := &disk{job: job, watcher: w, resolved: map[string]string{}, openFiles: newOpenFiles()}
	dir, _ := os.Getwd() // unknown, it leaves the names as they are
	d.workDir = d.realDir(dir)
	if d.state = job.State; d.state != "" && !filepath.IsAbs(d.state) {
		d.state = filepath.Join(d.workDir, d.state)
	}
	d.state = strings.ToValidUTF8(d.state, "?") // as it is saved
	return d
}

// realDir returns the absolute path of a directory, with no link in it.
func (d *disk) realDir(dir string) string {
	path, known := d.resolved[dir]
	if !known {
		if path = dir; !filepath.IsAbs(dir) && d.workDir != "" {
			path = d.workDir + "/" + dir // Join would resolve .. as if no name were a link
		}
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		path = filepath.Clean(path)
		d.resolved[dir] = path
	}
	return path
}

// absolute returns a name as a [ledger.File.Log].
func (d *disk) absolute(name string) string {
	dir, base := filepath.Split(name)
	return filepath.Join(d.realDir(dir), base)
}

// look lists the inputs.
func (d *disk) look() (ledger.Listing, ledger.Disk, error) {
	listing := ledger.Listing{Now: time.Now().UnixNano(), State: d.state}
	found, err := filelist.SearchExisting(d.names)
	if err != nil {
		return listing, nil, err
	}
	clear(d.resolved)
	d.ignored = map[filelist.Key]bool{}
	for _, name := range d.job.Ignore {
		if info, err := os.Stat(name); err == nil {
			d.ignored[filelist.KeyOf(info)] = true
		}
	}
	explicit := make(map[string]bool, len(d.names))
	for _, name := range d.names {
		explicit[name] = true
	}
	listed, known := make(map[filelist.Key]bool, len(found.Files)), make(map[string]ledger.File, len(found.Files))
	dirs := map[string]bool{}
	for _, file := range found.Files {
		key, isExplicit := filelist.KeyOf(file.Info), explicit[file.Name]
		if delete(explicit, file.Name); listed[key] || d.ignored[key] || !file.Info.Mode().IsRegular() {
			continue
		}
		f := d.known[file.Name]
		if f.Inode != key.Inode || f.Size != file.Info.Size() || f.Modified != file.Info.ModTime().UnixNano() {
			f = d.describe(file.Name, file.Info)
		}
		if f.Explicit, listed[key] = isExplicit, true; f.Path == f.Log && f.Inode == key.Inode {
			known[file.Name] = f
		}
		listing.Files, dirs[filepath.Dir(f.Log)], dirs[filepath.Dir(f.Path)] = append(listing.Files, f), true, true
	}
	for _, dir := range found.Directories {
		delete(explicit, dir)
		dirs[d.realDir(dir)] = true
	}
	for _, name := range d.names {
		if explicit[name] && !filelist.IsPattern(name) {
			listing.Missing, dirs[filepath.Dir(d.absolute(name))] = append(listing.Missing, d.absolute(name)), true
		}
	}
	if d.watcher != nil {
		d.watcher.watch(dirs)
	}
	d.known, listing.Held = known, d.departed(listing.Files)
	return listing, d, nil
}

func (d *disk) describe(name string, info fs.FileInfo) ledger.File {
	f := ledger.File{Name: name, Log: d.absolute(name), ID: identity.At(name, info), Size: info.Size(), Modified: info.ModTime().UnixNano()}
	f.Path = f.Log
	if own, err := os.Lstat(name); err == nil && own.Mode().Type() == fs.ModeSymlink {
		target, _ := filepath.EvalSymlinks(f.Log) // if it has just been moved, a second look finds that out
		f.Path = cmp.Or(target, f.Log)
	}
	return f
}

// Dir is part of [ledger.Disk].
func (d *disk) Dir(path string) (files, dirs []string) {
	entries, _ := os.ReadDir(path) // a text that cannot be found is reported as gone
	for _, entry := range entries {
		switch name := filepath.Join(path, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			dirs = append(dirs, name)
		case entry.Type().IsRegular():
			files = append(files, name)
		}
	}
	return files, dirs
}

// Compressed is part of [ledger.Disk].
func (d *disk) Compressed(suffix string) (files []ledger.File) {
	var patterns []string
	for _, name := range d.names {
		if filelist.IsPattern(name) {
			patterns = append(patterns, name+suffix)
		}
	}
	found, _ := filelist.SearchExisting(patterns) // the listing has just read the same directories
	for _, file := range found.Files {
		files = append(files, d.describe(file.Name, file.Info))
	}
	return files
}

// Stat is part of [ledger.Disk].
func (d *disk) Stat(path string) (ledger.File, bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || d.ignored[filelist.KeyOf(info)] {
		return ledger.File{}, false
	}
	f := d.describe(path, info)
	f.Name = strings.TrimPrefix(path, d.workDir+"/")
	return f, true
}
