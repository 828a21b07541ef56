package worker

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"path/filepath"

	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/ingest"
	"github.com/rowfold/rowfold/internal/union"
)

// identify starts the record that a saved result keeps of an input.
func (r *run) identify(in *input) (err error) {
	if r.Unsaved {
		return nil
	}
	source := r.sources[in.place]
	head, _ := in.Head()
	var version string
	switch {
	case len(r.Pinned) > 0:
		version = r.Pinned[in.place].Version
	case source.Size < 0:
		version = fmt.Sprint(rand.Uint64(), rand.Uint64())
	default:
		version = fmt.Sprint(source.ModTime().UnixNano(), crc32.ChecksumIEEE(head))
	}
	in.record = union.CountedInput{Name: in.Name, Reading: in.source.String(), ID: digest(fmt.Appendf(nil, "%q %d %q", filepath.Base(in.Name), source.Size, version))}
	if !r.share.cutsInto(in.place) {
		in.record.Content = &identity.Record{File: in.File(), Start: int64(in.source.Layout.Start)}
		if r.resumed != nil { // its samples need not be read again
			in.record.Content.Fingerprint = r.resumed[in.place].match.Counted.Content.Fingerprint
		}
		in.Sample()
	}
	if r.Shard.Count > 0 {
		in.record.Place, in.record.Digest = in.place, version
		if len(r.Pinned) == 0 {
			in.record.Digest, err = sampleDigest(in, head)
		}
	}
	return err
}

// fingerprint completes that record, once it is known how much was read.
func (r *run) fingerprint(in *input) (err error) {
	record := in.record.Content
	if record == nil {
		return nil
	}
	length := in.proved()
	if r.Shard.Count > 0 && !in.Streamed { // later shards read the rest
		length = in.Size
	}
	record.Unended, record.Context = in.Unended(), []byte(in.proof.proved.context)
	record.Newlines, record.NewlinesTo = in.Newlines()
	record.Fingerprint, err = in.Fingerprint(length, record.Fingerprint)
	return err
}

// checkRepeats notes each file that is named twice, and refuses one beside its own
// compressed copy, as a glob finds them after gzip -k. It opens no other file.
func (r *run) checkRepeats() error {
	if len(r.sources) < 2 {
		return nil
	}
	files := make(map[filelist.Key]*ingest.Source, len(r.sources))
	byName := map[string]*ingest.Source{} // the compressed files, by their names once unpacked
	for _, source := range r.sources {
		if name := identity.UnpackedName(source.Name); name != source.Name {
			byName[name] = source
		}
	}
	for _, source := range r.sources {
		if packed := byName[identity.UnpackedName(source.Name)]; packed != nil && packed.Name != source.Name && r.startAlike(source, packed) {
			return fmt.Errorf("%s holds the same rows as %s, which %w: name only one of them", packed.Name, source.Name, union.ErrTwice)
		}
		if source.Size < 0 || source.Info() == nil {
			continue
		}
		key := filelist.KeyOf(source.Info())
		switch first := files[key]; {
		case first == nil:
			files[key] = source
		case first.Name == source.Name:
			r.summary.addNote(source.Name + " is named twice, and is counted twice")
		default:
			r.summary.addNote(source.Name + " is the same file as " + first.Name + ", and is counted twice")
		}
	}
	return nil
}

// startAlike says whether one file's text starts with all the head of the other's, which
// is more than a header. What cannot be read is reported in its turn.
func (r *run) startAlike(a, b *ingest.Source) bool {
	var heads [2][]byte
	for i, source := range []*ingest.Source{a, b} {
		if source.Size <= 0 { // a pipe can be read only once
			return false
		}
		in, err := source.Open(r.ingest())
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
