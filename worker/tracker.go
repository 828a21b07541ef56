package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/ledger"
)

// A tracker is a call of Resume or Follow. In each sweep it lists the inputs (this
// file), finds in the ledger where to resume those that have changed (sweep.go), and
// reads them in passes (pass.go). A pass is an ordinary run, whose result joins the
// total only if all of it succeeds. So the total and the ledger always agree.
type tracker struct {
	Live
	job         Job
	precedent   source.Precedent // the first header
	ledger      *ledger.Ledger
	logs        map[string]int64          // see saved.Origin
	headers     map[string]*source.Header // likewise
	total       *aggregate.Partial
	shown       *aggregate.Partial // nil once it is out of date
	summary     Summary
	dropped     *saved.Window // nil until the window has left out a row
	windowStart time.Time     // zero until there is a bucket

	files     map[filelist.Key]*file
	pipes     []*pipe
	names     []string // the inputs that are not pipes
	held      int      // files that are kept open
	watcher   *watcher // nil unless following
	stopPipes context.CancelFunc
	pipeLife  context.Context
	warnings  warningLimit

	warnedAhead bool // of rows that are dated in the future

	swept   bool  // a sweep has ended
	broken  bool  // a pass has joined the total only in part
	final   bool  // no later sweep will come
	behind  bool  // the last sweep left some of a large file or a busy pipe
	changed error // of a file that was rotated while the last sweep read it
}

// A file is a regular file among the inputs.
type file struct {
	filelist.File
	id  identity.ID
	log string // the name of the log that it was rotated from, or its own

	unnamed     bool // it was found beside a named log
	onlyIfKnown bool // and is older than the first run
	departed    bool // it has been moved away or deleted, and is read through held

	// held keeps it open, so that lines written to it after rotation are not lost.
	held source.Source

	swept    filelist.File // as it was when it was last read
	deferred bool          // some of that was put off
	active   time.Time     // when that was
}

func (f *file) hasNews() bool {
	was := f.swept.Info
	return was == nil || f.Name != f.swept.Name || was.Size() != f.Info.Size() || !was.ModTime().Equal(f.Info.ModTime())
}

// A pipe is an input that can be read only once.
type pipe struct {
	source source.Source
	follow source.Pipe // nil unless following
	id     identity.ID // made up, so that the ledger knows it from sweep to sweep
	ended  bool
}

func newTracker(job Job, live Live) (_ *tracker, err error) {
	if err := live.validate(&job); err != nil {
		return nil, err
	}
	if err := job.Query.LoadJoin(job.Read); err != nil {
		return nil, err
	}
	t := &tracker{Live: live, job: job, files: map[filelist.Key]*file{}, logs: map[string]int64{}, headers: map[string]*source.Header{}}
	t.summary.Start = time.Now()
	k, _ := job.kernel() // it has been checked
	t.summary.Kernel = k.String()
	var from saved.Origin
	if live.From != nil {
		from = handle.Get(live.From).Origin
	}
	if len(from.Shards) > 0 {
		return nil, fmt.Errorf("%w: it is a shard, which must be merged with the others first", ErrResume)
	}
	if t.ledger, err = ledger.New(from.Inputs); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrResume, err)
	}
	t.ledger.Reread = t.reread
	maps.Copy(t.logs, from.Logs)
	maps.Copy(t.headers, from.Headers)
	if err := t.startTotal(); err != nil {
		return nil, err
	}
	t.pipeLife, t.stopPipes = context.WithCancel(context.Background())
	for _, name := range job.Inputs {
		if err := t.addInput(name); err != nil {
			t.close()
			return nil, err
		}
	}
	ledger.ForgetMissing(t.logs, t.names)
	ledger.ForgetMissing(t.headers, t.names)
	return t, nil
}

func (t *tracker) mode() source.Mode {
	mode := t.job.mode()
	mode.Growing = true
	return mode
}

func (t *tracker) addInput(name string) error {
	info, err := os.Stat(name)
	beingRotated := errors.Is(err, fs.ErrNotExist) && t.logs[ledger.Path(name)] != 0
	if beingRotated {
		t.note("%s does not exist, so only the files that it was rotated to are read", name)
	}
	if name != "-" && (beingRotated || err == nil && (info.IsDir() || info.Mode().IsRegular())) {
		t.names = append(t.names, name)
		return nil
	}
	sources, err := t.job.stat(name)
	if err == nil {
		t.pipes = append(t.pipes, &pipe{source: sources[0], id: identity.ID{Inode: rand.Uint64() | 1}})
	}
	return err
}

func (t *tracker) close() {
	t.stopPipes()
	for _, p := range t.pipes {
		p.source.Close()
	}
	for _, f := range t.files {
		t.letGo(f)
	}
	if t.watcher != nil {
		t.watcher.close()
	}
}

// list returns the files to sweep, in the order in which to read them.
func (t *tracker) list() ([]*file, error) {
	found, err := filelist.SearchExisting(t.names)
	if err != nil {
		return nil, err
	}
	logs := slices.DeleteFunc(slices.Clone(t.names), func(name string) bool { return slices.Contains(found.Directories, name) })
	logs = ledger.WithTargets(logs)
	rotated, err := ledger.FindRotated(logs, t.logs)
	if err != nil {
		return nil, err
	}
	t.watch(logs, found.Directories)

	listed := map[filelist.Key]bool{}
	for _, name := range t.Ignore {
		if info, err := os.Stat(name); err == nil {
			listed[filelist.KeyOf(info)] = false
		}
	}
	var files []*file
	add := func(found filelist.File, unnamed, old bool) {
		key := filelist.KeyOf(found.Info)
		if _, seen := listed[key]; seen || !found.Info.Mode().IsRegular() {
			return
		}
		f := t.update(key, found)
		known := t.ledger.Knows(f.id)
		listed[key], f.unnamed, f.onlyIfKnown, f.departed = true, unnamed, old && !known, false
		files = append(files, f)
	}
	for _, f := range found.Files {
		add(f, false, false)
	}
	for _, f := range rotated {
		add(f.File, true, !f.Recent)
	}
	if !t.swept { // after that, a file that is moved is read through its descriptor
		for _, f := range ledger.FindMoved(logs, t.ledger.Latest()) {
			add(f, true, true)
		}
	}
	return append(t.departed(listed), t.inWrittenOrder(files)...), nil
}

// update returns the file that has a key, as it is now.
func (t *tracker) update(key filelist.Key, found filelist.File) *file {
	f := t.files[key]
	if f == nil {
		f = new(file)
		t.files[key] = f
	}
	f.File = found
	if f.hasNews() {
		f.id = identity.At(found.Name, found.Info)
	}
	return f
}

// departed returns the files that are held open but no longer listed, until they fall quiet.
func (t *tracker) departed(listed map[filelist.Key]bool) (files []*file) {
	const linger = 5 * time.Minute // after that, a deleted file's space is given back
	for key, f := range t.files {
		if listed[key] {
			continue
		}
		if !f.departed {
			f.departed, f.active = true, time.Now()
		}
		if f.held != nil && time.Since(f.active) < linger {
			if f.Info = f.held.CurrentInfo(); f.Info != nil {
				files = append(files, f)
				continue
			}
		}
		t.letGo(f)
		delete(t.files, key)
	}
	slices.SortFunc(files, func(a, b *file) int { return a.Info.ModTime().Compare(b.Info.ModTime()) })
	return files
}

func (t *tracker) watch(logs, directories []string) {
	if t.watcher == nil {
		return
	}
	dirs := slices.Clone(directories)
	for _, name := range logs {
		dirs = append(dirs, filepath.Dir(name))
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		t.watcher.watch(dir)
	}
}

// source returns a file as it is now, and keeps it open if it may be written to again.
func (t *tracker) source(f *file) (source.Source, error) {
	if f.held != nil {
		return f.held.Current(f.Name)
	}
	sources, err := t.job.stat(f.Name)
	if err != nil {
		return nil, err
	}
	source := sources[0]
	if filelist.KeyOf(source.Info()) != filelist.KeyOf(f.Info) {
		source.Close()
		return nil, fmt.Errorf("%s: %w", f.Name, reader.ErrChanged)
	}
	most := descriptorLimit().mostHeld()
	if time.Since(f.Info.ModTime()) > 24*time.Hour { // an archive leaves room for logs that are in use
		most /= 4
	}
	if t.watcher != nil && t.held < most && identity.UnpackedName(f.Name) == f.Name {
		if f.held, _ = source.Current(f.Name); f.held != nil { // otherwise it is opened by name again
			t.held++
		}
	}
	return source, nil
}

func (t *tracker) letGo(f *file) {
	if f.held != nil {
		f.held.Close()
		f.held, t.held = nil, t.held-1
	}
}

// reread is ledger.Ledger.Reread.
func (t *tracker) reread(name string, length int64) (found identity.Fingerprint, err error) {
	err = t.peek(name, func(text ledger.Text) (err error) {
		found, err = text.Fingerprint(length, identity.Fingerprint{})
		return err
	})
	return found, err
}

// peek opens a regular file for the time of one call.
func (t *tracker) peek(name string, read func(ledger.Text) error) error {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return errors.Join(fs.ErrNotExist, err)
	}
	sources, err := t.job.stat(name)
	if err != nil {
		return err
	}
	defer sources[0].Close()
	in, err := sources[0].Open(t.mode())
	if err != nil {
		return err
	}
	defer in.Close()
	in.Sample()
	return read(in)
}
