package split

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/rowfold/rowfold/internal/batch"
)

// Detect finds the layout of an input from its head: the first 64 KiB or more,
// which may end within a line unless it is the whole input. An input with no
// rows and no header gets a layout with no Names.
func Detect(head []byte, whole bool, hints Hints) (Layout, error) {
	if err := hints.Validate(); err != nil {
		return Layout{}, err
	}
	text := bytes.TrimPrefix(head, []byte(byteOrderMark))
	layout, err := detectText(text, whole, hints)
	if err != nil {
		return Layout{}, err
	}
	if !whole && len(layout.Names) == 0 && !layout.SelfNamed() {
		return Layout{}, fmt.Errorf("the first %d bytes hold no whole row to find the format from: remove any long run of comments or blank lines", len(head))
	}
	layout.Start += len(head) - len(text)
	if hints.Mark != UnknownMark {
		layout.Mark = hints.Mark
	}
	if whole && layout.Delimiter != 0 {
		if row := totalRow(head[layout.Start:], layout.Delimiter); row != nil {
			layout.Notes = append(layout.Notes, fmt.Sprintf("counted the last line, %.60q, as a row; if it adds up the others, remove it or leave it out with --where", row))
		}
	}
	return layout, nil
}

// totalRow returns the last of several rows, if it is labelled as a spreadsheet's total is.
func totalRow(rows []byte, delimiter byte) []byte {
	padding := " \t\r\n" + string(delimiter)
	rows = bytes.TrimRight(rows, padding)
	start := bytes.LastIndexByte(rows, '\n') + 1
	label, _, _ := bytes.Cut(bytes.TrimLeft(rows[start:], padding), []byte{delimiter})
	switch string(bytes.ToLower(bytes.Trim(label, `": `))) {
	case "total", "totals", "grand total", "sum":
		if start > 0 {
			return rows[start:]
		}
	}
	return nil
}

func detectText(text []byte, whole bool, hints Hints) (Layout, error) {
	lines := text
	if !whole {
		lines = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	// Pairs come first: their keys may hold any bytes, and so look like anything.
	mayBePairs := hints.Format == Pairs || hints.Format == Auto && !hints.wantLog() && (hints.Delimiter == 0 || hints.Delimiter == ';')
	if mayBePairs && looksLikePairs(lines) {
		return detectPairs(lines, hints), nil
	}
	// A log that was truncated while being written starts with a hole, which detectLog knows.
	if hole := bytes.HasPrefix(text, make([]byte, 8)); !hole || hints.wantTable() {
		if err := checkText(text, hints.Delimiter); err != nil {
			return Layout{}, err
		}
	}
	if layout, ok, err := detectLog(text, whole, hints); ok || err != nil {
		return layout, err
	}
	switch {
	case len(lines) == 0 && len(text) >= batch.MaxRecord:
		return Layout{}, &TooLongError{}
	case hints.Format == Pairs:
		return detectPairs(lines, hints), nil
	}
	return detectTable(lines, !whole, hints), nil
}

// checkText refuses what is not lines of text, and says what it seems to be.
func checkText(text []byte, delimiter byte) error {
	const opening = 512
	start := text[:min(len(text), opening)]
	for _, kind := range [...]struct{ magic, name string }{
		{"PK\x03\x04", "a ZIP archive or an Excel workbook"},
		{"\xd0\xcf\x11\xe0", "an Excel workbook"},
		{"PAR1\x15", "a Parquet file"},
		{"SQLite format 3\x00", "an SQLite database"},
	} {
		if bytes.HasPrefix(start, []byte(kind.magic)) {
			return fmt.Errorf("this is %s, not text: unpack it or export it as CSV", kind.name)
		}
	}

	var zeros [2]int // at even and at odd offsets
	controls := 0
	for i, c := range start {
		if c == 0 {
			zeros[i%2]++
		}
		if c < ' ' && c != delimiter && c != '\n' && c != '\x1b' && !isCellSpace(c) {
			controls++
		}
	}
	for i, encoding := range [...]string{"utf-16be", "utf-16le"} {
		if zeros[i] > max(1, len(start)/4) && zeros[1-i] <= zeros[i]/8 {
			return fmt.Errorf("this seems to be UTF-16 with no byte order mark: pass --encoding %s", encoding)
		}
	}
	switch {
	case bytes.IndexByte(start[:endOfLine(start, 0)], 0) >= 0 && (start[0] == 0 || controls > 1), controls > opening/16:
		return errors.New("this starts with NULs or other binary data, not text; if it is text in a wide encoding, name that with --encoding")
	case bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(bytes.TrimSpace(text), '\r') >= 0:
		return errors.New(`lines end with a carriage return alone: convert them with tr '\r' '\n'`)
	}
	return nil
}
