package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A draft is a file that takes the place of path only when it is published. It has
// no name until then, where the system allows, so a killed process leaves nothing.
type draft struct {
	*os.File
	path      string
	temporary string // its name, if it has one
	published bool
}

func newDraft(path string, mode fs.FileMode) (*draft, error) {
	d := &draft{path: path}
	var err error
	if d.File, err = openUnnamed(filepath.Dir(path), mode); err != nil {
		d.temporary = d.newName()
		d.File, err = os.OpenFile(d.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	}
	return d, err
}

// newName is hidden, so that neither a glob nor a directory's listing takes the draft for an input.
func (d *draft) newName() string { return filepath.Join(filepath.Dir(d.path), ".rowfold-"+rand.Text()) }

// publish puts the file at its path, once all that was written is on disk.
func (d *draft) publish() error {
	if d.published {
		return nil
	}
	err := d.Sync()
	if err == nil && d.temporary == "" {
		if err = link(d.File, d.path); errors.Is(err, fs.ErrExist) { // only a rename can replace
			d.temporary = d.newName()
			err = link(d.File, d.temporary)
		}
	}
	if err == nil && d.temporary != "" {
		err = os.Rename(d.temporary, d.path)
	}
	if err == nil {
		d.published, d.temporary = true, ""
	}
	return err
}

func (d *draft) commit() error { return cmp.Or(d.publish(), d.discard()) }

// discard closes the file, and removes it unless it was published.
func (d *draft) discard() error {
	if d.temporary != "" {
		_ = os.Remove(d.temporary) // there is already a worse error to report
	}
	return d.Close()
}
