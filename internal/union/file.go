package union

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/exactjson"
	"github.com/rowfold/rowfold/internal/wire"
)

// A saved file is laid out as docs/saved-results.md says. Every later release
// must read each version that has been released.
const (
	magic   = "\x89rowfold"
	version = wire.Version

	versionAt = len(magic)
	lengthAt  = versionAt + 4
	headerAt  = lengthAt + 4
)

type header struct {
	Recipe engine.Recipe `json:"query"`
	Origin

	version int
}

// ErrDamaged reports a saved file that is not as it was written.
var ErrDamaged = errors.New("the saved result is damaged or cut short: its checksum does not match")

// WriteTo writes a saved file, for [Merger.Read], a partition at a time.
func (s *Saved) WriteTo(w io.Writer) (written int64, err error) {
	u, err := unionOf(s.State)
	if err != nil {
		return 0, err
	}
	h, err := exactjson.Marshal(header{Recipe: u.Plan().Recipe().Saved(), Origin: s.Origin})
	if err != nil {
		return 0, err
	}
	snapshot := u.snapshot()
	start := binary.LittleEndian.AppendUint32([]byte(magic), version)
	start = append(binary.LittleEndian.AppendUint32(start, uint32(len(h))), h...)
	start = append(blocks.Prelude{Partitions: 1, Inputs: snapshot.inputs}.Append(start), snapshot.notes...)

	buffered, sum := bufio.NewWriterSize(w, 64<<10), uint32(0)
	write := func(data []byte) error {
		n, err := buffered.Write(data)
		written, sum = written+int64(n), crc32.Update(sum, crc32.IEEETable, data)
		return err
	}
	if err := write(start); err != nil {
		return written, err
	}
	if err := snapshot.Encode(write); err != nil {
		return written, err
	}
	_ = write(binary.LittleEndian.AppendUint32(nil, sum)) // Flush reports its error
	return written, buffered.Flush()
}

// MarshalBinary returns the bytes that WriteTo writes.
func (s *Saved) MarshalBinary() ([]byte, error) {
	var file bytes.Buffer
	_, err := s.WriteTo(&file)
	return file.Bytes(), err
}

// IsSaved says whether a file that starts so is a saved result.
func IsSaved(start []byte) bool { return bytes.HasPrefix(start, []byte(magic)) }

// Inspect returns the query of a saved file, and what it was made from. It reads
// little further than the header, and so does not find damage after that.
func Inspect(file io.Reader) (engine.Recipe, Origin, error) {
	checked, err := openSaved(file)
	if err != nil {
		return engine.Recipe{}, Origin{}, err
	}
	h, err := readHeader(checked)
	return h.Recipe, h.Origin, err
}

// A checkedReader reads a saved file up to its checksum. It ends with ErrDamaged,
// and not io.EOF, if that does not match.
type checkedReader struct {
	file *bufio.Reader
	sum  uint32
}

// openSaved stops after a few bytes of what it cannot read, which may be huge.
func openSaved(file io.Reader) (*checkedReader, error) {
	r := bufio.NewReaderSize(file, 64<<10)
	start, err := r.Peek(headerAt)
	switch {
	case err != nil && err != io.EOF: //nolint:errorlint // an error that wraps io.EOF is no end
		return nil, err
	case !IsSaved(start):
		return nil, errors.New("not a saved result: those are written by --save")
	case err != nil:
		return nil, ErrDamaged
	}
	if v := binary.LittleEndian.Uint32(start[versionAt:]); v < 1 || v > version {
		return nil, fmt.Errorf("saved in format version %d, and this rowfold reads versions 1 to %d: it is damaged, or needs a newer rowfold", v, version)
	}
	return &checkedReader{file: r}, nil
}

func (c *checkedReader) Read(p []byte) (int, error) {
	ahead, err := c.file.Peek(min(len(p)+crc32.Size, c.file.Size()))
	if n := len(ahead) - crc32.Size; n > 0 {
		c.sum = crc32.Update(c.sum, crc32.IEEETable, ahead[:n])
		return c.file.Discard(copy(p, ahead[:n]))
	}
	if err == io.EOF && (len(ahead) < crc32.Size || binary.LittleEndian.Uint32(ahead) != c.sum) { //nolint:errorlint // as above
		return 0, ErrDamaged
	}
	return 0, err
}

func readHeader(r io.Reader) (h header, err error) {
	var start [headerAt]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return h, err
	}
	text, err := io.ReadAll(io.LimitReader(r, int64(binary.LittleEndian.Uint32(start[lengthAt:]))))
	if err != nil {
		return h, err
	}
	if err := exactjson.Unmarshal(text, &h); err != nil {
		return h, fmt.Errorf("the saved result's header is damaged: %w", err)
	}
	h.version = int(binary.LittleEndian.Uint32(start[versionAt:]))
	return h, nil
}
