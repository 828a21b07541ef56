package worker

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math/rand/v2"

	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/shard"
)

// identify starts the record that a saved result keeps of an input.
func (r *run) identify(in *input) (err error) {
	if r.Unsaved {
		return nil
	}
	stored := r.sources[in.place]
	head, _ := in.Head()
	var version string
	switch {
	case stored.Version() != "":
		version = stored.Version()
	case stored.Size() < 0 || stored.Info() == nil:
		version = fmt.Sprint(rand.Uint64(), rand.Uint64())
	default:
		version = fmt.Sprint(stored.Info().ModTime().UnixNano(), crc32.ChecksumIEEE(head))
	}
	in.record = saved.CountedInput{Name: in.Name, Reading: in.reading.String(), ID: shard.InputID(in.Name, stored.Size(), version)}
	if !r.share.CutsInto(in.place) {
		in.Sample()
	}
	if r.Shard.Count > 0 {
		in.record.Place, in.record.Digest = in.place, version
		if stored.Version() == "" {
			in.record.Digest, err = shard.SampleDigest(in.Input)
		}
	}
	return err
}

// fingerprint completes that record, once it is known how much was read.
func (r *run) fingerprint(in *input) (err error) {
	if r.Unsaved || !in.touched || r.share.CutsInto(in.place) {
		return nil
	}
	end, earlier := in.proof.proved, identity.Fingerprint{}
	if r.Shard.Count > 0 && !in.Streamed { // later shards read the rest
		end.Offset = in.Size
	}
	if r.resumed != nil { // its samples need not be read again
		earlier = r.resumed[in.place].in.Counted()
	}
	in.record.Content, err = in.Record(end, earlier)
	return err
}

// checkRepeats notes each file that is named twice, and refuses one beside its own
// compressed copy, as a glob finds them after gzip -k. It opens no other file.
func (r *run) checkRepeats() error {
	if len(r.sources) < 2 {
		return nil
	}
	files := make(map[filelist.Key]source.Source, len(r.sources))
	pinned := map[string]bool{}
	byName := map[string]source.Source{} // the compressed files, by their names once unpacked
	for _, stored := range r.sources {
		if name := identity.UnpackedName(stored.Name()); name != stored.Name() {
			byName[name] = stored
		}
	}
	for _, stored := range r.sources {
		if packed := byName[identity.UnpackedName(stored.Name())]; packed != nil && packed.Name() != stored.Name() && r.startAlike(stored, packed) {
			return fmt.Errorf("%s holds the same rows as %s, which %w: name only one of them", packed.Name(), stored.Name(), saved.ErrTwice)
		}
		if name := stored.Name(); stored.Version() != "" { // it is pinned, and known only by its name
			if pinned[name] {
				r.summary.addNote(name + " is named twice, and is counted twice")
			}
			pinned[name] = true
		}
		if stored.Size() < 0 || stored.Info() == nil {
			continue
		}
		key := filelist.KeyOf(stored.Info())
		switch first := files[key]; {
		case first == nil:
			files[key] = stored
		case first.Name() == stored.Name():
			r.summary.addNote(stored.Name() + " is named twice, and is counted twice")
		default:
			r.summary.addNote(stored.Name() + " is the same file as " + first.Name() + ", and is counted twice")
		}
	}
	return nil
}

// startAlike says whether one file's text starts with all the head of the other's, which
// is more than a header. What cannot be read is reported in its turn.
func (r *run) startAlike(a, b source.Source) bool {
	var heads [2][]byte
	for i, stored := range []source.Source{a, b} {
		if stored.Size() <= 0 { // a pipe can be read only once
			return false
		}
		in, err := stored.Open(r.mode())
		if err != nil {
			return false
		}
		heads[i], _ = in.Head()
		_ = in.Close() // it was only read
	}
	shared := heads[0][:min(len(heads[0]), len(heads[1]))]
	hasRows := bytes.Count(shared, []byte("\n")) > 1 || len(shared) > 0 && len(heads[0]) == len(heads[1])
	return hasRows && bytes.HasPrefix(heads[1], shared)
}
