package ingest

import (
	"bytes"
	"io"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
)

// A head holds at least headSize bytes, and doubles until it has headLines lines.
const (
	headSize  = 64 << 10
	headLines = 8
)

var newline = []byte{'\n'}

// A preview is a reader whose start has been looked at.
type preview struct {
	seen []byte    // the head and, if it is not the whole, one byte more
	rest io.Reader // nil if the head is the whole
}

// readHead reads the head of r, which is about expect bytes long. The size of a head depends on the
// text alone, never on how r happens to deliver it. Callers that find no format from it, such as
// --follow on a pipe and the pipe command, set firstLine: they must not wait for a slow writer.
func readHead(r io.Reader, expect int64, firstLine bool, longest lineLimit) (preview, error) {
	seen := make([]byte, 0, min(expect, headSize)+1)
	for size := headSize; ; size *= 2 {
		for len(seen) <= size {
			if len(seen) == cap(seen) {
				seen = slices.Grow(seen, min(3*len(seen), size+1-len(seen)))
			}
			n, err := r.Read(seen[len(seen):min(cap(seen), size+1)])
			seen = seen[:len(seen)+n]
			if err == io.EOF && len(seen) <= size {
				return preview{seen: seen}, nil
			} else if err != nil && err != io.EOF {
				return preview{}, err
			}
			if firstLine && err == nil && bytes.Contains(seen, newline) {
				return preview{seen: seen, rest: r}, nil
			}
		}
		lines := bytes.Count(seen, newline)
		if lines == 0 {
			lines = bytes.Count(seen, []byte{'\r'})
		}
		switch full := longest.isUnder(2 * size); {
		case lines >= headLines || size >= batch.MaxRecord || full && lines > 1 || !firstLine && startsWithJSONRun(seen):
			return preview{seen: seen, rest: r}, nil
		case full:
			return preview{}, longest.refuse()
		}
	}
}

// extend reads on until the head has as much after so many lines as it usually has in all.
func (p *preview) extend(skipped int) error {
	for start, lines := 0, 0; skipped > 0 && p.rest != nil && len(p.seen) < batch.MaxRecord; {
		for ; lines < skipped && bytes.Contains(p.seen[start:], newline); lines++ {
			start += bytes.IndexByte(p.seen[start:], '\n') + 1
		}
		if lines == skipped && len(p.seen)-start > headSize {
			break
		}
		more, err := io.ReadAll(io.LimitReader(p.rest, headSize))
		if err != nil {
			return err
		}
		if p.seen = append(p.seen, more...); len(more) < headSize {
			p.rest = nil
		}
	}
	return nil
}

func (p preview) head() (head []byte, whole bool) {
	if p.rest == nil {
		return slices.Clip(p.seen), true
	}
	return slices.Clip(p.seen[:len(p.seen)-1]), false
}

// through returns a preview of what filter makes of the text.
func (p preview) through(filter func(io.Reader) io.Reader, firstLine bool, longest lineLimit) (preview, error) {
	var text io.Reader = bytes.NewReader(p.seen)
	if p.rest != nil {
		text = io.MultiReader(text, p.rest)
	}
	return readHead(filter(text), 4*int64(len(p.seen)), firstLine, longest)
}
