package live

import (
	"cmp"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/ledger"
)

// openFiles are what a disk keeps of the files that it has opened.
type openFiles struct {
	// held keeps the followed files open, so that lines written to them after rotation are not lost.
	held map[identity.ID]*heldFile

	// These last for a sweep, and spare it from reading or unpacking a file again.
	heads        map[version]head
	fingerprints map[prefix]identity.Fingerprint
	unpacking    map[version]*opened
}

type heldFile struct {
	source.Source
	left    time.Time // when it was last among the inputs
	drained version   // what the ledger knew to be read of it, after it was deleted
}

// A version is one state of a file.
type version struct {
	identity.ID
	size, modified int64
}

func versionOf(f ledger.File) version { return version{f.ID, f.Size, f.Modified} }

type head struct {
	text   []byte
	packed string
}

type prefix struct {
	version
	length int64
}

func newOpenFiles() openFiles {
	return openFiles{map[identity.ID]*heldFile{}, map[version]head{}, map[prefix]identity.Fingerprint{}, map[version]*opened{}}
}

// An opened file has all its text, even a last line with no newline, unless it is mapped.
type opened struct {
	source.Input
	source source.Source
}

func (o *opened) release() {
	_ = o.Close() // it was only read
	o.source.Close()
}

// open opens a file as it is now, which must be as it was listed but for what has been added.
func (d *disk) open(f ledger.File) (*opened, error) { return d.openAs(f, true) }

// openAs is open for a file that may grow, or is taken to be finished.
func (d *disk) openAs(f ledger.File, growing bool) (*opened, error) {
	stored, err := d.source(f)
	if err != nil {
		return nil, err
	}
	mode := d.job.Mode
	mode.Growing = growing
	in, err := stored.Open(mode)
	if err == nil && in.About().Streamed && in.Growing() { // it is being decoded
		_ = in.Close() // it was only read
		in, err = stored.Open(d.job.Mode)
	}
	if err != nil {
		stored.Close()
		return nil, err
	}
	o := &opened{in, stored}
	if in.File().ID != f.ID || stored.Size() < f.Size {
		o.release()
		return nil, fmt.Errorf("%s: %w", f.Name, reader.ErrChanged)
	}
	in.Sample()
	return o, nil
}

func (d *disk) source(f ledger.File) (source.Source, error) {
	if held := d.held[f.ID]; held != nil {
		return held.Current(f.Name)
	}
	name := f.Name
	if name == "-" {
		name = f.Path
	}
	sources, err := reader.Stat([]string{name}, d.job.Read)
	if err != nil {
		return nil, err
	}
	stored := handle.Get(sources[0])
	if len(sources) > 1 || !stored.Info().Mode().IsRegular() {
		for _, s := range sources {
			s.Close()
		}
		return nil, fmt.Errorf("%s: %w", f.Name, reader.ErrChanged)
	}
	return stored, nil
}

// Head is part of [ledger.Disk].
func (d *disk) Head(f ledger.File) ([]byte, string, error) {
	const mostHeads = 128
	h, known := d.heads[versionOf(f)]
	if !known {
		in, err := d.open(f)
		if err != nil {
			return nil, "", err
		}
		defer in.release()
		if h.text, err = in.Text(0, identity.HeadSize); err != nil {
			return nil, "", err
		}
		if h.packed = in.File().Packed; len(d.heads) == mostHeads {
			clear(d.heads)
		}
		d.heads[versionOf(f)] = h
	}
	return h.text, h.packed, nil
}

// Text is part of [ledger.Disk].
func (d *disk) Text(f ledger.File, offset int64, most int) ([]byte, error) {
	in, err := d.open(f)
	if err != nil {
		return nil, err
	}
	defer in.release()
	return in.Text(offset, most)
}

// Fingerprint is part of [ledger.Disk].
func (d *disk) Fingerprint(f ledger.File, length int64, earlier identity.Fingerprint) (identity.Fingerprint, error) {
	const mostUnpacking = 2
	if found, known := d.fingerprints[prefix{versionOf(f), length}]; known {
		return found, nil
	}
	in, err := d.openAt(f, length)
	if err != nil {
		return identity.Fingerprint{}, err
	}
	found, err := in.Fingerprint(length, earlier)
	if err == nil {
		d.fingerprints[prefix{versionOf(f), length}] = found
	}
	if err == nil && in.About().Streamed && len(d.unpacking) < mostUnpacking {
		d.unpacking[versionOf(f)] = in
	} else {
		in.release()
	}
	return found, err
}

// openAt is open, but may return a stream that has been read some of the way to an offset.
func (d *disk) openAt(f ledger.File, offset int64) (*opened, error) {
	if in := d.unpacking[versionOf(f)]; in != nil {
		if delete(d.unpacking, versionOf(f)); in.Offset() <= offset {
			return in, nil
		}
		in.release()
	}
	return d.open(f)
}

// endSweep forgets what was read. After a failure it doubts what was listed too.
func (d *disk) endSweep(failed bool) {
	for _, in := range d.unpacking {
		in.release()
	}
	clear(d.heads)
	clear(d.fingerprints)
	if clear(d.unpacking); failed {
		d.known = nil
	}
}

// keepOpen holds as many of some files as it may, and lets go of any other.
func (d *disk) keepOpen(files map[identity.ID]*ledger.Entry) {
	if d.watcher == nil {
		return
	}
	for id, held := range d.held {
		if e := files[id]; e == nil {
			d.letGo(id)
		} else if e.File.Deleted && !e.Unread {
			held.drained = versionOf(e.File)
		}
	}
	for id, e := range files {
		f := e.File
		most := d.job.MostHeld
		if time.Since(time.Unix(0, f.Modified)) > 24*time.Hour { // an archive leaves room for logs that are in use
			most /= 4
		}
		if d.held[id] != nil || len(d.held) >= most {
			continue
		}
		if in, err := d.open(f); err == nil { // otherwise it is opened by name when it is read
			if held, _ := in.source.Current(f.Name); held != nil {
				d.held[id] = &heldFile{Source: held, left: time.Now()}
			}
			in.release()
		}
	}
}

func (d *disk) letGo(id identity.ID) {
	d.held[id].Close()
	delete(d.held, id)
}

// departed returns the held files that are not among the inputs. It leaves out those that
// have been deleted and are quiet, which are then let go of so that their space is given back.
func (d *disk) departed(inputs []ledger.File) (files []ledger.File) {
	const linger, mostDeleted = 5 * time.Minute, 8
	now := time.Now()
	for _, f := range inputs {
		if held := d.held[f.ID]; held != nil {
			held.left = now
		}
	}
	for id, held := range d.held {
		if held.left.Equal(now) {
			continue
		}
		if info := held.CurrentInfo(); info != nil {
			deleted := info.Sys().(*syscall.Stat_t).Nlink == 0
			files = append(files, ledger.File{ID: id, Size: info.Size(), Modified: info.ModTime().UnixNano(), Held: true, Deleted: deleted})
		}
	}
	active := func(f ledger.File) int64 { return max(f.Modified, d.held[f.ID].left.UnixNano()) }
	slices.SortFunc(files, func(a, b ledger.File) int { return cmp.Compare(active(b), active(a)) })
	deleted := 0
	return slices.DeleteFunc(files, func(f ledger.File) bool {
		if !f.Deleted {
			return false
		}
		deleted++
		return d.held[f.ID].drained == versionOf(f) && (deleted > mostDeleted || now.UnixNano()-active(f) > int64(linger))
	})
}

func (d *disk) close() {
	d.endSweep(false)
	for id := range d.held {
		d.letGo(id)
	}
}
