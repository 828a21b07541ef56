package ingest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A codec is a kind of compression.
type codec struct {
	name       string
	extensions []string
	command    string // unpacks a file of this kind
	padded     bool   // zeros may follow a member, to fill a block of a tape or disk

	// signatures are the ways in which a member can start.
	signatures []string

	// Decoders are costly to make, so they pass from file to file.
	make func() decoder
	idle sync.Pool
}

// A decoder unpacks one member at a time. Read gives io.EOF at the member's end.
type decoder interface {
	io.Reader

	// reset forgets the file before.
	reset()
	// window says how much history the next member needs, without reading any of it.
	window(packed *bufio.Reader) int64
	// start begins the next member, which may not take more history than limit.
	start(packed *bufio.Reader, limit int64) error
	// end returns io.EOF if the file may end after the members so far.
	end() error
}

// maxSignature is the length of the longest, which is bzip2's.
const maxSignature = 10

var codecs = [...]*codec{{
	name: "gzip", extensions: []string{".gz", ".bgz"}, command: "gzip -d", padded: true,
	signatures: []string{"\x1f\x8b"},
	make:       func() decoder { return new(gzipDecoder) },
}, {
	name: "zstd", extensions: []string{".zst", ".zstd"}, command: "zstd -d --long=31",
	signatures: append(variants("", 0x50, 0x5f, "\x2a\x4d\x18"), "\x28\xb5\x2f\xfd"), // a skippable frame, or one of data
	make:       func() decoder { return new(zstdDecoder) },
}, {
	name: "bzip2", extensions: []string{".bz2"}, command: "bzip2 -d", padded: true,
	signatures: append(variants("BZh", '1', '9', "1AY&SY"), variants("BZh", '1', '9', "\x17\x72\x45\x38\x50\x90")...), // a block, or the end
	make:       func() decoder { return new(bzip2Decoder) },
}, {
	name: "xz", extensions: []string{".xz"}, command: "xz -d",
	signatures: []string{"\xfd7zXZ\x00"},
	make:       func() decoder { return new(xzDecoder) },
}}

// variants lists the signatures that differ only in one byte.
func variants(before string, low, high byte, after string) []string {
	list := make([]string, 0, high-low+1)
	for b := low; b <= high; b++ {
		list = append(list, before+string(rune(b))+after)
	}
	return list
}

// match says whether head agrees with a signature as far as both go, and whether
// it holds all of that signature.
func (c *codec) match(head []byte) (matched, whole bool) {
	for _, signature := range c.signatures {
		if n := min(len(head), len(signature)); string(head[:n]) == signature[:n] {
			return true, n == len(signature)
		}
	}
	return false, false
}

// findCodec knows compression by its first bytes, and returns nil for none. Data
// that ends within a signature counts too, unless it is a letter or two of text.
func findCodec(head []byte) *codec {
	if len(head) <= 2 && !slices.ContainsFunc(head, func(b byte) bool { return b < ' ' || b > unicode.MaxASCII }) {
		return nil
	}
	for _, c := range codecs {
		if matched, _ := c.match(head); matched {
			return c
		}
	}
	return nil
}

// findCutCodec knows, by its name, a file that was cut too short for findCodec.
func findCutCodec(name string, head []byte) *codec {
	for _, c := range codecs {
		if matched, _ := c.match(head); matched && slices.Contains(c.extensions, strings.ToLower(filepath.Ext(name))) {
			return c
		}
	}
	return nil
}

func (c *codec) decoder() decoder {
	d, ok := c.idle.Get().(decoder)
	if !ok {
		return c.make()
	}
	d.reset()
	return d
}

// An unsupportedError reports sound data that cannot be unpacked here. Its text
// follows "the zstd data" or the like.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

// explain words a decoder's error.
func (c *codec) explain(err error) error {
	if _, ok := errors.AsType[unsupportedError](err); ok {
		return fmt.Errorf("the %s data %w", c.name, err)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the %s data is cut short: %w", c.name, err)
	}
	return fmt.Errorf("the %s data is corrupt: %s", c.name, err.Error()) // not wrapped, so that it cannot match io.EOF
}
