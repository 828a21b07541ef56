package reader

import (
	"bytes"
	"fmt"

	"github.com/rowfold/rowfold/internal/batch"
)

// A shard starts in the middle of an input. These look back from there.

func (in *input) FindsContext() bool {
	return in.reading.Layout.CanFindContext() && !in.Streamed && !in.Remote()
}

func (in *input) ContextAt(offset int64) (context string, err error) {
	if !in.FindsContext() {
		return "", nil
	}
	first, found := in.firstRecord(), false
	for offset > first && !found {
		before := in.Input.Range(max(offset-2*batch.MaxRecord, first), offset)
		err := before.Map(func(text []byte) error {
			text, offset = text[:before.Window.Length], before.Start
			if before.Start > first {
				partial := bytes.IndexByte(text[:len(text)-1], '\n') + 1
				text, offset = text[partial:], offset+int64(partial)
			}
			context, found = in.reading.Layout.LastContext(text)
			return nil
		})
		if err != nil {
			return "", fmt.Errorf("%s: %w", in.Name, err)
		}
	}
	return context, nil
}

func (in *input) MayBeInRecord(cut int64) bool {
	layout := in.reading.Layout
	if !layout.Multiline() || in.Remote() { // a remote one is too far away to look
		return layout.Multiline()
	}
	before, doubtful := in.Input.Range(max(cut-batch.MaxRecord, in.firstRecord()), cut), true
	_ = before.Map(func(text []byte) error { // unread, it stays a guess
		doubtful = !layout.OneLineEach(text[:before.Window.Length])
		return nil
	})
	return doubtful
}
