package split

import (
	"bytes"
	"errors"

	"github.com/rowfold/rowfold/reader/split/internal/jsontape"
	"github.com/rowfold/rowfold/reader/split/internal/logformat"
)

// A log is judged, and its names are taken, from so many lines or so many
// bytes, whichever is less. Detect runs for every file.
const (
	logSampleLines = 100
	logSampleBytes = 32 << 10
)

var (
	errJSONArray  = errors.New("this is one JSON array, not JSON lines: convert it with jq -c '.[]'")
	errJSONPretty = errors.New("this JSON is pretty-printed, and each object must be on one line: convert it with jq -c '.'")
)

// detectLog finds the layout of a log from its head, which is the whole input
// or else may end inside a line. It returns false for anything that is no log.
func detectLog(text []byte, whole bool, hints Hints) (layout Layout, ok bool, err error) {
	if hints.wantTable() {
		return Layout{}, false, nil
	}
	layout = Layout{Format: hints.Format, LogFormat: hints.LogFormat}
	if hints.LogFormat != "" {
		layout.Format = Access
	}
	if layout.Format == Auto && bytes.HasPrefix(text, []byte("\x00\x00\x00\x00")) {
		return Layout{}, false, errNULRun
	}
	sample := logSample(text, whole)
	if layout.Format == Auto || layout.Format == JSONL {
		if err := refuseJSONDocument(sample); err != nil {
			return Layout{}, false, err
		}
	}
	if layout.Format == Auto {
		layout.Format = guessLogFormat(sample)
	}
	switch layout.Format {
	case Auto:
		return Layout{}, false, nil
	case Access:
		return accessLayout(layout, sample)
	}
	for _, seen := range surveyLines(layout.Format, sample) {
		layout.Names = append(layout.Names, seen.Name)
	}
	return layout, true, nil
}

// logSample returns the first lines. A line that is cut short is left out,
// unless there is nothing else to go by.
func logSample(text []byte, whole bool) []byte {
	size, lines := 0, 0
	for line := range bytes.Lines(text) {
		if !whole && size > 0 && line[len(line)-1] != '\n' {
			break
		}
		size += len(line)
		if lines++; lines == logSampleLines || size >= logSampleBytes && lines > 2 {
			break
		}
	}
	return text[:size]
}

// refuseJSONDocument explains the two kinds of JSON that are taken for JSON lines.
func refuseJSONDocument(text []byte) error {
	opener := firstVisible(text)
	if opener != '[' && opener != '{' {
		return nil
	}
	text = bytes.TrimSpace(text)
	var tape jsontape.Tape
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	if opener == '[' {
		if err := tape.Parse(text, 0); err == nil || errors.Is(err, jsontape.ErrCutShort) || firstVisible(text[1:]) == '{' {
			return errJSONArray
		}
		return nil
	}
	if len(rest) == 0 || !errors.Is(tape.Parse(first, 0), jsontape.ErrCutShort) {
		return nil
	}
	// The first line may just be a record that was cut short, with whole ones after it.
	second, _, _ := bytes.Cut(rest, []byte("\n"))
	if bytes.HasPrefix(second, []byte("{")) && tape.Parse(second, 0) == nil {
		return nil
	}
	if err := tape.Parse(text, 0); err == nil || errors.Is(err, jsontape.ErrCutShort) || errors.Is(err, jsontape.ErrTrailing) {
		return errJSONPretty
	}
	return nil
}

// guessLogFormat lets each line vote. Logs have banners and stack traces among
// their records, so the winner needs only a share of the lines; but it must
// outnumber those that could be rows of a table.
func guessLogFormat(sample []byte) Format {
	if bytes.IndexByte(sample, '=') < 0 && bytes.IndexByte(sample, '{') < 0 && bytes.IndexByte(sample, '[') < 0 {
		return Auto
	}
	var judge logJudge
	var first []byte
	votes := map[Format]int{}
	lines, tabular := 0, 0
	for line := range bytes.Lines(sample) {
		if line = bytes.TrimRight(line, "\r\n"); isBlankLine(line) {
			continue
		}
		format := judge.formatOf(line)
		// Cells such as a=b can pass for logfmt, but not under a header that fits them.
		if lines == 1 && len(votes) == 0 && (format == Auto || format == Logfmt) && headsTable(first, sample) {
			return Auto
		}
		if format != Auto {
			votes[format]++
		} else if line[0] > ' ' && hasCellDelimiter(line) {
			tabular++
		}
		if lines == 0 {
			first = line
		}
		lines++
	}
	best := JSONL
	for _, format := range []Format{Access, Logfmt} {
		if votes[format] > votes[best] {
			best = format
		}
	}
	if votes[best] <= tabular || 10*votes[best] < lines {
		return Auto
	}
	return best
}

const cellDelimiters = ",;\t|"

func hasCellDelimiter(text []byte) bool { return bytes.ContainsAny(text, cellDelimiters) }

// headsTable says whether every line of the sample has some delimiter as often
// as the first has, or more often where there are quotes.
func headsTable(first, sample []byte) bool {
	for i := range len(cellDelimiters) {
		delimiter := []byte(cellDelimiters[i : i+1])
		want := bytes.Count(first, delimiter)
		fits := want > 0
		for line := range bytes.Lines(sample) {
			if n := bytes.Count(line, delimiter); n != want && firstVisible(line) != 0 {
				fits = fits && n > want && bytes.Contains(line, []byte(cellDelimiters[i:i+1]+`"`))
			}
			if !fits {
				break
			}
		}
		if fits {
			return true
		}
	}
	return false
}

// A logJudge says which format a single line looks like.
type logJudge struct {
	tape   jsontape.Tape
	record logfmtRecord
	access *accessJudge
}

func (j *logJudge) formatOf(line []byte) Format {
	line = bytes.TrimLeft(line, "\x00")
	if startsJSONObject(line) {
		// A broken record is still a sign of JSON, but a cell of JSON is not.
		err := j.tape.Parse(line, 0)
		if err == nil || !errors.Is(err, jsontape.ErrTrailing) && firstVisible(bytes.TrimSpace(line)[1:]) == '"' {
			return JSONL
		}
	}
	if bytes.Contains(line, []byte(`] "`)) {
		if j.access == nil {
			j.access = newAccessJudge()
		}
		if j.access.fits(j.access.combined, line) || j.access.fits(j.access.virtualHost, line) {
			return Access
		}
	}
	if bytes.IndexByte(line, '=') >= 0 && j.isLogfmt(line) {
		return Logfmt
	}
	return Auto
}

// isLogfmt is stricter than the parser, which takes nearly any line: keys must
// look like names, and the line must not look like cells that hold a=b.
func (j *logJudge) isLogfmt(line []byte) bool {
	if j.record.parse(line) != nil && len(j.record.pairs) == 0 {
		return false
	}
	var bare, filled int
	for _, pair := range j.record.pairs {
		key := line[pair.keyStart:pair.keyEnd]
		switch {
		case pair.isBare() && (filled > 0 || !hasCellDelimiter(key)):
			bare++
		case bytes.ContainsAny(key, cellDelimiters+`"?&<`):
			return false
		case pair.end > pair.start && line[pair.start] != '=':
			filled++
		}
	}
	if i := bytes.LastIndexByte(line, ';'); i >= 0 && i+1 < len(line) && len(bytes.Trim(line[i+1:], "+-.,0123456789")) == 0 {
		return false // key;value
	}
	// One pair with a delimiter in it, as in a=b,1, is more likely a row; unless quotes hold it all.
	isRow := filled == 1 && hasCellDelimiter(line) && !bytes.HasSuffix(line, []byte(`"`))
	return filled > 0 && 2*filled >= bare && !isRow
}

// An accessJudge knows the access log formats that need no --log-format.
type accessJudge struct {
	combined, virtualHost *logformat.Format
	spans                 []logformat.Span
}

func newAccessJudge() *accessJudge {
	return &accessJudge{combined: logformat.MustCompile(""), virtualHost: logformat.MustCompile(logformat.VirtualHost)}
}

func (j *accessJudge) fits(format *logformat.Format, line []byte) bool {
	spans, err := format.Match(j.spans[:0], line)
	if err != nil {
		return false
	}
	j.spans = spans
	return !hasCellDelimiter(line[:spans[0].End])
}

// accessLayout fills in the names, and tells combined from the same behind a host name.
func accessLayout(layout Layout, sample []byte) (Layout, bool, error) {
	if layout.LogFormat == "" {
		judge, lead := newAccessJudge(), 0
		for line := range bytes.Lines(sample) {
			if line = bytes.TrimRight(line, "\r\n"); judge.fits(judge.combined, line) {
				lead--
			} else if judge.fits(judge.virtualHost, line) {
				lead++
			}
		}
		if lead > 0 {
			layout.LogFormat = logformat.VirtualHost
		}
	}
	format, err := compileLogFormat(layout.LogFormat)
	if err != nil {
		return Layout{}, false, err
	}
	layout.Names = format.Names()
	return layout, true, nil
}
