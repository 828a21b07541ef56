package ingest

import (
	"bytes"
	"fmt"
)

// notText lists files that people take for tables of text. Each magic has a byte
// that text would not, or is long enough not to need one.
var notText = [...]struct {
	offset              int
	magic, kind, advice string
}{
	{0, "\x04\x22\x4d\x18", "lz4 data", "pipe it in from lz4 -dc"},
	{0, "LZIP\x01", "lzip data", "pipe it in from lzip -dc"},
	{0, "\x89LZO\x00", "lzop data", "pipe it in from lzop -dc"},
	{0, "\x1f\x9d", "compress (.Z) data", "pipe it in from gzip -dc"},
	{0, "\xff\x06\x00\x00sNaPpY", "Snappy data", "unpack it first"},
	{0, "PK\x03\x04", "a zip archive or an xlsx or ods workbook", "pipe it in from unzip -p, or save the sheet as CSV"},
	{0, "7z\xbc\xaf\x27\x1c", "a 7z archive", "unpack it first"},
	{0, "Rar!\x1a\x07", "a rar archive", "unpack it first"},
	{257, "ustar\x00", "a tar archive", "unpack it first"},
	{257, "ustar  \x00", "a tar archive", "unpack it first"},
	{0, "\xd0\xcf\x11\xe0", "an xls workbook or other Office file", "save it as CSV"},
	{0, "PAR1\x15", "a Parquet file", "export it as CSV"},
	{0, "ARROW1\x00", "an Arrow file", "export it as CSV"},
	{0, "Obj\x01", "an Avro file", "export it as CSV"},
	{0, "SQLite format 3\x00", "an SQLite database", "export a table as CSV"},
	{8, "DUCK\x40\x00", "a DuckDB database", "export a table as CSV"},
	{0, "%PDF-1.", "a PDF document", "export its table as CSV"},
}

func refuseNotText(head []byte) error {
	for _, f := range notText {
		if hasAt(head, f.offset, f.magic) {
			return fmt.Errorf("this is %s, not text: %s", f.kind, f.advice)
		}
	}
	return nil
}

func hasAt(head []byte, offset int, magic string) bool {
	return len(head) >= offset && bytes.HasPrefix(head[offset:], []byte(magic))
}
