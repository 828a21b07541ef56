// Package saved is the file of a saved result, which package aggregate writes and package
// merge reads, and its record of what went into the result.
package saved

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"

	"github.com/rowfold/rowfold/internal/exactjson"
	"github.com/rowfold/rowfold/internal/wire"
)

// A saved file is laid out as FORMAT.md says. Every later release
// must read each version that has been released.
const (
	magic   = "\x89rowfold"
	version = wire.Version

	versionAt = len(magic)
	lengthAt  = versionAt + 4
	headerAt  = lengthAt + 4
)

// ErrDamaged reports a saved file that is not as it was written.
var ErrDamaged = errors.New("the saved result is damaged or cut short: its checksum does not match")

// A Header starts a saved file. R is aggregate.Recipe.
type Header[R any] struct {
	Recipe R `json:"query"`
	Origin

	Objects []byte `json:"objects,omitempty"` // only in the file: see packObjects

	Version int `json:"-"`
}

// Write writes a saved file. Body gives its function all that follows the header.
func Write[R any](w io.Writer, h Header[R], body func(write func([]byte) error) error) (written int64, err error) {
	if w == nil {
		return 0, fs.ErrInvalid
	}
	if err := h.packObjects(); err != nil {
		return 0, err
	}
	text, err := exactjson.Marshal(h)
	if err != nil {
		return 0, err
	}
	buffered, sum := bufio.NewWriterSize(w, 64<<10), uint32(0)
	write := func(data []byte) error {
		n, err := buffered.Write(data)
		written, sum = written+int64(n), crc32.Update(sum, crc32.IEEETable, data)
		return err
	}
	start := binary.LittleEndian.AppendUint32([]byte(magic), version)
	if err := write(append(binary.LittleEndian.AppendUint32(start, uint32(len(text))), text...)); err != nil {
		return written, err
	}
	if err := body(write); err != nil {
		return written, err
	}
	_ = write(binary.LittleEndian.AppendUint32(nil, sum)) // Flush reports its error
	return written, buffered.Flush()
}

// Read gives use a saved file's header and what follows it, and reports damage in place of any error.
func Read[R any](file io.Reader, use func(h Header[R], body io.Reader) error) error {
	checked, err := open(file)
	if err != nil {
		return err
	}
	h, err := readHeader[R](checked)
	if err == nil {
		err = use(h, checked)
	}
	if err != nil { // damage can look like any other fault, and only the end of the file tells
		if _, end := io.Copy(io.Discard, checked); errors.Is(end, ErrDamaged) {
			return end
		}
	}
	return err
}

// Inspect returns a saved file's header. It reads little further, and so does not find damage after that.
func Inspect[R any](file io.Reader) (Header[R], error) {
	checked, err := open(file)
	if err != nil {
		return Header[R]{}, err
	}
	return readHeader[R](checked)
}

// IsSaved says whether a file that starts so is a saved result.
func IsSaved(start []byte) bool { return bytes.HasPrefix(start, []byte(magic)) }

// A checkedReader reads a saved file up to its checksum. It ends with ErrDamaged,
// and not io.EOF, if that does not match.
type checkedReader struct {
	file *bufio.Reader
	sum  uint32
}

// open stops after a few bytes of what it cannot read, which may be huge.
func open(file io.Reader) (*checkedReader, error) {
	if file == nil {
		return nil, fs.ErrInvalid
	}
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

func readHeader[R any](r io.Reader) (h Header[R], err error) {
	var start [headerAt]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return h, err
	}
	text, err := io.ReadAll(io.LimitReader(r, int64(binary.LittleEndian.Uint32(start[lengthAt:]))))
	if err != nil {
		return h, err
	}
	if err := errors.Join(exactjson.Unmarshal(text, &h), h.unpackObjects()); err != nil {
		return h, fmt.Errorf("the saved result's header is damaged: %w", err)
	}
	h.Version = int(binary.LittleEndian.Uint32(start[versionAt:]))
	return h, nil
}
