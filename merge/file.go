package merge

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/rowfold/rowfold/aggregate"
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
	checksum  = 4 // bytes, at the end
)

type header struct {
	Recipe aggregate.Recipe `json:"query"`
	Origin

	version int
}

// ErrDamaged reports a saved file that is not as it was written.
var ErrDamaged = errors.New("the saved result is damaged or cut short: its checksum does not match")

// MarshalBinary returns the bytes of a saved file, for [Merger.Add] to read.
func (s *Saved) MarshalBinary() ([]byte, error) {
	h, err := exactjson.Marshal(header{Recipe: s.Partial.Plan().Recipe(), Origin: s.Origin})
	if err != nil {
		return nil, err
	}
	file := binary.LittleEndian.AppendUint32([]byte(magic), version)
	file = append(binary.LittleEndian.AppendUint32(file, uint32(len(h))), h...)
	file = s.Partial.Encode(file)
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file)), nil
}

// IsSaved says whether a file that starts so is a saved result.
func IsSaved(start []byte) bool { return bytes.HasPrefix(start, []byte(magic)) }

// WasMerged says whether a file is a saved result with [Origin.Merged] set. It
// reads no further than the header.
func WasMerged(file io.Reader) bool {
	start := make([]byte, headerAt)
	if _, err := io.ReadFull(file, start); err != nil || !IsSaved(start) {
		return false
	}
	var h header
	text, err := io.ReadAll(io.LimitReader(file, int64(binary.LittleEndian.Uint32(start[lengthAt:]))))
	return err == nil && exactjson.Unmarshal(text, &h) == nil && h.Merged
}

func parseFile(file []byte) (h header, groups []byte, err error) {
	if !IsSaved(file) {
		return h, nil, errors.New("not a saved result: those are written by --save")
	}
	if len(file) < headerAt+checksum {
		return h, nil, ErrDamaged
	}
	h.version = int(binary.LittleEndian.Uint32(file[versionAt:]))
	if v := h.version; v < 1 || v > version {
		return h, nil, fmt.Errorf("saved in format version %d, and this rowfold reads versions 1 to %d: it is damaged, or needs a newer rowfold", v, version)
	}
	body, sum := file[:len(file)-checksum], binary.LittleEndian.Uint32(file[len(file)-checksum:])
	headerEnd := headerAt + int(binary.LittleEndian.Uint32(file[lengthAt:]))
	if crc32.ChecksumIEEE(body) != sum || headerEnd > len(body) {
		return h, nil, ErrDamaged
	}
	if err := exactjson.Unmarshal(body[headerAt:headerEnd], &h); err != nil {
		return h, nil, fmt.Errorf("the saved result's header is damaged: %w", err)
	}
	return h, body[headerEnd:], nil
}
