package worker

import (
	"bytes"
	"fmt"

	"github.com/rowfold/rowfold/internal/batch"
)

// findsContext says whether a shard can learn the context of its first record from
// the text before it. Otherwise it assumes the context that the input starts with.
func (in *input) findsContext() bool {
	return in.source.Layout.CanFindContext() && !in.Streamed && !in.Remote()
}

// contextAt looks back from a record for the last line that sets the context: see boundary.
func (in *input) contextAt(offset int64) (context string, err error) {
	if !in.findsContext() {
		return "", nil
	}
	first, found := int64(in.source.Layout.Start), false
	for offset > first && !found {
		piece := in.Range(max(offset-2*batch.MaxRecord, first), offset)
		err := piece.Window.Map(piece.File, func(text []byte) error {
			text, offset = text[:piece.Window.Length], piece.Start
			if piece.Start > first {
				partial := bytes.IndexByte(text[:len(text)-1], '\n') + 1
				text, offset = text[partial:], offset+int64(partial)
			}
			context, found = in.source.Layout.LastContext(text)
			return nil
		})
		if err != nil {
			return "", fmt.Errorf("%s: %w", in.Name, err)
		}
	}
	return context, nil
}

// checkContext fails a shard that ends in a context which the next could not know of.
func (s *share) checkContext(in *input) error {
	if s.Count > 0 && s.to < s.bases[in.place+1] && !in.Streamed && in.proof.proved.context != "" && !in.findsContext() {
		return fmt.Errorf("%s: its columns change part of the way through, which later shards cannot see: read it whole, or compress it", in.Name)
	}
	return nil
}
