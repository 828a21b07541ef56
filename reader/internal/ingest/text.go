package ingest

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// findEncoding returns nil for UTF-8, which is read as it is.
func findEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	// People write latin-1 and utf16 too.
	bare := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
	for _, spelling := range []string{name, bare, strings.Replace(bare, "utf", "utf-", 1)} {
		switch e, err := htmlindex.Get(spelling); {
		case e == unicode.UTF8:
			return nil, nil
		case err == nil && e != encoding.Replacement:
			return e, nil
		}
	}
	return nil, fmt.Errorf("unknown encoding %q: try utf-8, utf-16le, latin1, windows-1251, shift_jis, gbk or the like", name)
}

// wideEncoding returns the encoding that a mark of UTF-16 or UTF-32 names, or nil.
func wideEncoding(head []byte) encoding.Encoding {
	switch {
	case hasAt(head, 0, "\xff\xfe\x00\x00"), hasAt(head, 0, "\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM)
	case hasAt(head, 0, "\xff\xfe"), hasAt(head, 0, "\xfe\xff"):
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	}
	return nil
}

// findTranscoder returns what turns text with this head into UTF-8, or nil if it is that already.
func findTranscoder(head []byte, name string) (transform.Transformer, error) {
	if e := wideEncoding(head); e != nil {
		return e.NewDecoder(), nil
	}
	e, err := findEncoding(name)
	switch {
	case err != nil, hasAt(head, 0, "\xef\xbb\xbf"):
		return nil, err
	case e == nil:
		return nil, refuseUnmarkedUTF16(head)
	}
	if standard, _ := htmlindex.Name(e); strings.HasPrefix(standard, "utf") || e == simplifiedchinese.GB18030 {
		return e.NewDecoder(), nil // these can spell U+FFFD and mean it
	}
	return strict{e.NewDecoder(), name}, nil
}

// refuseUnmarkedUTF16 knows UTF-16 by the zero in every other byte of its Latin letters.
func refuseUnmarkedUTF16(head []byte) error {
	head = head[:min(len(head), 256)]
	var zeros [2]int
	for i, c := range head {
		if c == 0 {
			zeros[i%2]++
		}
	}
	for i, name := range [...]string{"utf-16be", "utf-16le"} {
		if zeros[i] > max(2, len(head)/4) && zeros[1-i] < zeros[i]/3+1 {
			return fmt.Errorf("this looks like UTF-16 with no byte order mark: try --encoding %s", name)
		}
	}
	return nil
}

// strict fails where a decoder would write U+FFFD, which could make two keys one.
type strict struct {
	transform.Transformer
	name string
}

func (s strict) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	if i := bytes.Index(dst[:written], []byte("\ufffd")); i >= 0 {
		return i, read, fmt.Errorf("the text is not all valid %s: check --encoding", s.name)
	}
	return written, read, err
}

// endsLinesInCR says whether carriage returns are the only line ends, as on the
// classic Mac OS. An editor may since have added a newline at the very end.
func endsLinesInCR(head []byte, whole bool) bool {
	body := bytes.TrimRight(head, "\r\n")
	if bytes.Contains(body, newline) {
		return false
	}
	if whole && !bytes.Contains(head, newline) {
		return bytes.IndexByte(head, '\r') >= 0
	}
	return bytes.Count(body, []byte{'\r'}) >= 2
}

// crToLF reads carriage returns as newlines.
type crToLF struct{ io.Reader }

func (r crToLF) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for rest := p[:n]; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 {
			return n, err
		}
		rest[i], rest = '\n', rest[i+1:]
	}
}
