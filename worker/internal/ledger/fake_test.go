package ledger

import (
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/identity"
)

// A fakeFile is an inode. A compressed one keeps its text as it is.
type fakeFile struct {
	id       identity.ID
	text     []byte
	modified int64
	packed   bool
	cutShort bool
	deleted  bool
}

// A fakeDisk is a file system in memory, with a clock that ticks at each change.
type fakeDisk struct {
	files map[string]*fakeFile
	links map[string]string
	held  map[identity.ID]*fakeFile
	now   int64

	patterns  []string // of the last listing
	tick      int64
	noBirths  bool     // the file system does not tell when a file was made
	inodes    uint64   // how many there are
	freed     []uint64 // are used again, if there are births to tell them apart
	meanwhile func()   // runs before each call of the Disk
}

func newFakeDisk() *fakeDisk {
	return &fakeDisk{
		files: map[string]*fakeFile{}, links: map[string]string{}, now: int64(1e6 * time.Second),
		tick: int64(time.Second), meanwhile: func() {},
	}
}

func (d *fakeDisk) touch(f *fakeFile) {
	d.now += d.tick
	f.modified = d.now
}

func (d *fakeDisk) create(path string) *fakeFile {
	f := new(fakeFile)
	d.touch(f)
	if last := len(d.freed) - 1; last >= 0 {
		f.id.Inode, d.freed = d.freed[last], d.freed[:last]
	} else {
		d.inodes++
		f.id.Inode = d.inodes
	}
	if !d.noBirths {
		f.id.Born = d.now
	}
	d.remove(path)
	d.files[path] = f
	return f
}

func (d *fakeDisk) write(f *fakeFile, text []byte) {
	if len(text) > 0 {
		f.text = append(f.text, text...)
		d.touch(f)
	}
}

func (d *fakeDisk) rename(from, to string) {
	if f := d.files[from]; f != nil {
		d.remove(to)
		delete(d.files, from)
		d.files[to] = f
	}
}

func (d *fakeDisk) remove(path string) {
	if f := d.files[path]; f != nil {
		f.deleted = true
		delete(d.files, path)
		if d.held[f.id] == nil && !d.noBirths {
			d.freed = append(d.freed, f.id.Inode)
		}
	}
}

func describe(path string, f *fakeFile) File {
	size := int64(len(f.text))
	if f.packed {
		size += 20
	}
	return File{Name: path, Log: path, Path: path, ID: f.id, Size: size, Modified: f.modified}
}

func (d *fakeDisk) Dir(path string) (files, dirs []string) {
	d.meanwhile()
	for name := range d.files {
		if rest, ok := strings.CutPrefix(name, path+"/"); ok {
			if dir, _, isBelow := strings.Cut(rest, "/"); isBelow {
				dirs = append(dirs, path+"/"+dir)
			} else {
				files = append(files, name)
			}
		}
	}
	slices.Sort(files)
	slices.Sort(dirs)
	return files, slices.Compact(dirs)
}

func (d *fakeDisk) Stat(name string) (File, bool) {
	d.meanwhile()
	path := name
	if target, isLink := d.links[name]; isLink {
		path = target
	}
	if d.files[path] == nil {
		return File{}, false
	}
	f := describe(path, d.files[path])
	f.Name, f.Log = name, name
	return f, true
}

func (d *fakeDisk) Compressed(suffix string) (files []File) {
	for _, path := range slices.Sorted(maps.Keys(d.files)) {
		if slices.ContainsFunc(d.patterns, func(pattern string) bool {
			matches, _ := filepath.Match(pattern+suffix, path)
			return matches && strings.Contains(pattern, "*")
		}) {
			files = append(files, describe(path, d.files[path]))
		}
	}
	return files
}

// open returns the text of a file as far as it was listed.
func (d *fakeDisk) open(listed File) (*fakeFile, []byte, error) {
	d.meanwhile()
	f := d.held[listed.ID]
	if f == nil {
		f = d.files[listed.Path]
	}
	switch {
	case f == nil || f.id != listed.ID || describe("", f).Size < listed.Size:
		return nil, nil, fault.ErrChanged
	case f.cutShort:
		return nil, nil, io.ErrUnexpectedEOF
	}
	return f, f.text, nil
}

func (d *fakeDisk) Head(listed File) ([]byte, string, error) {
	f, text, err := d.open(listed)
	if err != nil || !f.packed {
		return text[:min(len(text), identity.HeadSize)], "", err
	}
	return text[:min(len(text), identity.HeadSize)], string(identity.OfHead(text).End), nil
}

func (d *fakeDisk) Text(listed File, offset int64, most int) ([]byte, error) {
	_, text, err := d.open(listed)
	text = text[min(int(offset), len(text)):]
	return text[:min(len(text), most)], err
}

func (d *fakeDisk) Fingerprint(listed File, length int64, _ identity.Fingerprint) (identity.Fingerprint, error) {
	_, text, err := d.open(listed)
	return fingerprint(text[:min(int64(len(text)), length)]), err
}

func fingerprint(text []byte) identity.Fingerprint {
	f, _ := identity.Read(text, int64(len(text)), identity.Fingerprint{}, func(p []byte, offset int64) error {
		copy(p, text[offset:])
		return nil
	})
	return f
}

// list returns the files whose names match some patterns. One with no wildcard is named outright.
func (d *fakeDisk) list(patterns []string) Listing {
	d.now, d.patterns = d.now+d.tick, patterns
	listing, listed := Listing{Now: d.now}, map[identity.ID]bool{}
	names := slices.AppendSeq(slices.Collect(maps.Keys(d.files)), maps.Keys(d.links))
	slices.Sort(names)
	for _, pattern := range patterns {
		explicit, matching := !strings.Contains(pattern, "*"), []string{pattern}
		if !explicit {
			matching = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
				matches, _ := filepath.Match(pattern, name)
				return !matches || filepath.Base(name)[0] == '.'
			})
		}
		for _, name := range matching {
			if f, exists := d.Stat(name); exists && !listed[f.ID] {
				f.Explicit, listed[f.ID] = explicit, true
				listing.Files = append(listing.Files, f)
			} else if !exists && explicit {
				listing.Missing = append(listing.Missing, name)
			}
		}
	}
	for id, f := range d.held {
		if !listed[id] {
			held := describe("", f)
			held.Held, held.Deleted = true, f.deleted
			listing.Held = append(listing.Held, held)
		}
	}
	return listing
}
