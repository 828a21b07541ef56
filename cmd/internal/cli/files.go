package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/cmd/internal/privacy"
	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/source"
)

// ForceFlag is for every command that writes files.
type ForceFlag struct {
	Force bool `help:"Replace a file even if it is of another kind than the one being written."`
}

func (f *ForceFlag) forced() bool { return f.Force }

// Files are what a command writes beside standard output. Each appears whole or
// not at all, replaces no input and no file of another kind, and is no more
// readable than the most private input.
type Files struct {
	force   bool
	inputs  []string
	merging bool // the inputs are saved results, and --save may replace one

	mutex   sync.Mutex        // a signal may discard them at any time
	flags   map[string]string // by the path that each writes
	pending []*outputFile
}

// An outputFile is a draft, or else a device or stream that is written directly.
type outputFile struct {
	name            string // as the user gave it
	to              io.Writer
	publish         func() error // makes it appear, and leaves it open
	commit, discard func() error
}

func (o *outputFile) Write(p []byte) (int, error) {
	n, err := o.to.Write(p)
	return n, unwritable(o.name, err)
}

// RefuseObjects returns an error if any of the names that a command or a flag must read is in S3.
func RefuseObjects(reader string, names ...string) error {
	if i := slices.IndexFunc(names, source.IsObject); i >= 0 {
		return Usagef("%s reads only local files: download %s with `aws s3 cp`", reader, names[i])
	}
	return nil
}

// Protect names inputs, which may be directories, before any file is created.
func (f *Files) Protect(inputs ...string) { f.inputs = append(f.inputs, inputs...) }

// ProtectMerged is Protect for the saved results that a merge reads.
func (f *Files) ProtectMerged(inputs ...string) {
	f.Protect(inputs...)
	f.merging = true
}

// Create starts the file that a flag names, which appears at Commit. With no
// name, it returns nil.
func (f *Files) Create(flag, name string) (io.Writer, error) {
	if name == "" {
		return nil, nil
	}
	file, err := f.create(flag, name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// CreateLog is Create for a file that appears at its first write, so that it can
// be followed, and is there after a failure.
func (f *Files) CreateLog(flag, name string) (io.Writer, error) {
	if name == "" {
		return nil, nil
	}
	file, err := f.create(flag, name)
	if err != nil {
		return nil, err
	}
	return logFile{f, file}, nil
}

type logFile struct {
	files *Files
	*outputFile
}

func (l logFile) Write(p []byte) (int, error) {
	l.files.mutex.Lock()
	err := l.publish()
	l.files.mutex.Unlock()
	if err != nil {
		return 0, unwritable(l.name, err)
	}
	return l.outputFile.Write(p)
}

// Check returns the error that Create would, and writes nothing.
func (f *Files) Check(flag, name string) error {
	file, err := f.Create(flag, name)
	f.Drop(file)
	return err
}

// Replace writes a flag's file and puts it in place at once, synced to disk. It
// may be called again and again. With no name, it does nothing.
func (f *Files) Replace(flag, name string, write func(io.Writer) error) error {
	file, err := f.Create(flag, name)
	if file == nil {
		return err
	}
	defer f.Drop(file)
	if err := write(file); err != nil {
		return err
	}
	return f.commit(func(other *outputFile) bool { return file == other })
}

func (f *Files) create(flag, name string) (*outputFile, error) {
	if name == "-" {
		return nil, Usagef("%s needs the name of a file, not -", flag)
	}
	if source.IsObject(name) {
		return nil, Usagef("%s %s: rowfold writes only local files: name one, and upload it with `aws s3 cp`", flag, name)
	}
	file, err := f.open(flag, name)
	if err != nil {
		return nil, unwritable(name, err)
	}
	return f.keep(file), nil
}

// keep has a file committed or discarded with the others.
func (f *Files) keep(file *outputFile) *outputFile {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.pending = append(f.pending, file)
	return file
}

func (f *Files) open(flag, name string) (*outputFile, error) {
	nothing := func() error { return nil }
	old, err := os.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if old != nil && old.Mode().Type() == fs.ModeDevice && !f.force {
		return nil, Usagef("%s %s would write over a disk: --force allows that", flag, name)
	}
	if old != nil && !old.Mode().IsRegular() { // such as /dev/null, which a rename would destroy
		device, err := os.OpenFile(name, os.O_WRONLY, 0)
		return &outputFile{name, device, nothing, device.Close, device.Close}, err
	}
	limit, isInput := f.examineInputs(old)
	if isInput && (flag == "--state" || flag == "--report") && old.Size() > 0 && f.checkKind(flag, name) == nil {
		isInput = false // an earlier write left it in a directory that is followed or resumed
	}
	if isInput && (!f.merging || flag != "--save") {
		return nil, Usagef("%s %s would replace an input, which not even --force allows", flag, name)
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} { // as in --rejects /dev/stderr 2>>log
		if info, err := stream.Stat(); err == nil && !isInput && os.SameFile(info, old) {
			return &outputFile{name, stream, nothing, nothing, nothing}, nil
		}
	}
	path, err := followLinks(name)
	if err == nil {
		err = f.claim(flag, path)
	}
	if err == nil && old != nil && old.Size() > 0 && !isInput && !f.force {
		err = f.checkKind(flag, name)
	}
	if err != nil {
		return nil, err
	}
	d, err := newDraft(path, 0o666&^limit.Mask())
	if err != nil {
		return nil, err
	}
	if old != nil {
		err = limit.Inherit(d.File, path, old)
	}
	if err = cmp.Or(err, limit.Apply(d.File)); err != nil {
		return nil, cmp.Or(err, d.discard())
	}
	return &outputFile{name, d, d.publish, d.commit, d.discard}, nil
}

// Privacy tells who may read the inputs.
func (f *Files) Privacy() privacy.Limit {
	limit, _ := f.examineInputs(nil)
	return limit
}

// examineInputs returns who may read the inputs, and whether a file is among them.
// One that cannot be examined is left for the run to report.
func (f *Files) examineInputs(file fs.FileInfo) (limit privacy.Limit, isInput bool) {
	examine := func(name string) {
		list, _ := filelist.Search([]string{name})
		for _, input := range list.Files {
			limit.Add(input.Name, input.Info)
			isInput = isInput || os.SameFile(input.Info, file)
		}
		for _, dir := range list.Directories {
			if info, err := os.Stat(dir); err == nil {
				limit.Add(dir, info)
			}
		}
	}
	for _, name := range f.inputs {
		switch {
		case name == "-":
			examine("/dev/stdin")
		case source.IsObject(name):
			limit.OwnerOnly()
		default:
			examine(name)
		}
	}
	return limit, isInput
}

// followLinks returns the absolute path that writing to name would reach, even
// through a link to a file that does not exist yet.
func followLinks(name string) (string, error) {
	dir, base := filepath.Split(name)
	dir, err := filepath.EvalSymlinks(cmp.Or(dir, "."))
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, base)
	target, err := os.Readlink(path)
	switch {
	case err != nil:
		return filepath.Abs(path)
	case filepath.IsAbs(target):
		return followLinks(target)
	}
	return followLinks(dir + "/" + target)
}

// claim keeps two flags from writing one file.
func (f *Files) claim(flag, path string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if other, claimed := f.flags[path]; claimed && other != flag {
		return Usagef("%s and %s name the same file", other, flag)
	}
	if f.flags == nil {
		f.flags = map[string]string{}
	}
	f.flags[path] = flag
	return nil
}

// checkKind catches a forgotten name, as in --save *.csv, where the shell makes
// the first input the output.
func (f *Files) checkKind(flag, name string) error {
	own, known := kinds[flag]
	if !known {
		return Usagef("%s %s would replace a file that is not empty: name another, or add --force", flag, name)
	}
	if f.merging && flag == "--save" {
		own = mergedResult
	}
	file, err := os.Open(name)
	if err == nil {
		defer file.Close()
	}
	if err != nil || !own.matches(file) {
		return Usagef("%s %s would replace a file that is not %s: name another, or add --force", flag, name, own.name)
	}
	return nil
}

// unwritable blames the file that the user named, and not its draft.
func unwritable(name string, err error) error {
	if _, isUsage := errors.AsType[usageError](err); err == nil || isUsage {
		return err
	}
	return fmt.Errorf("cannot write %s: %w", name, cmp.Or(errors.Unwrap(err), err))
}

// Commit makes the files appear.
func (f *Files) Commit() error { return f.commit(func(*outputFile) bool { return true }) }

func (f *Files) commit(chosen func(*outputFile) bool) (err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.pending = slices.DeleteFunc(f.pending, func(file *outputFile) bool {
		if err != nil || !chosen(file) {
			return false
		}
		err = unwritable(file.name, file.commit())
		return true
	})
	return err
}

// Drop discards one file.
func (f *Files) Drop(file io.Writer) {
	f.discard(func(other *outputFile) bool { return file == other })
}

// Discard removes the files that were not committed.
func (f *Files) Discard() { f.discard(func(*outputFile) bool { return true }) }

func (f *Files) discard(chosen func(*outputFile) bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.pending = slices.DeleteFunc(f.pending, func(file *outputFile) bool {
		if chosen(file) {
			_ = file.discard() // there is already a worse error to report
		}
		return chosen(file)
	})
}
