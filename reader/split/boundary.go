package split

import "bytes"

// Quoted says whether a record may hold a newline, so that a newline alone does
// not prove the start of one.
func (l Layout) Quoted() bool { return l.Format == CSV || l.Format == TSV }

// Limits on what GuessStart reads.
const (
	guessReach   = 64 << 10
	guessRecords = 4
)

// GuessStart returns the offset of the likeliest first record of text, which
// follows some newline. The text may start between records or within a quoted
// cell: both readings are tried, and the one with fewer oddities wins.
func (l Layout) GuessStart(text []byte) int {
	if !l.Quoted() {
		return 0
	}
	text = text[:min(len(text), guessReach)]
	closing := closingQuote(text, 0)
	if closing < 0 {
		return 0
	}
	d := l.dialect()
	next := d.skipSpaces(text, closing+1)
	if !d.endsCell(text, next) {
		return 0
	}
	var r tableRecord
	if !d.parseQuoted(&r, text, next, true) || r.fault != "" || r.end == len(text) || r.width() > d.width {
		return 0
	}
	inside := r.end + 1

	// Where no record nearby spans lines, a closing quote is as odd as a stray one.
	before, _ := d.oddities(text, 0, inside)
	after, spanning := d.oddities(text, inside, inside)
	if !spanning {
		after++
	}
	if after < before {
		return inside
	}
	return 0
}

// oddities weighs what is wrong with the records from start up to past, and with
// a few more. It also says whether any of them spans lines.
func (d dialect) oddities(text []byte, start, past int) (weight int, spanning bool) {
	var r tableRecord
	for left := guessRecords; left > 0 && d.parse(&r, text, start, true) && r.end < len(text); start = r.end + 1 {
		switch {
		case r.fault != "" || r.width() != d.width && !r.blank(text):
			weight += 2
		case r.strays > 0 && start < past:
			weight++
		}
		spanning = spanning || endOfLine(text, start) < r.end
		if start >= past {
			left--
		}
	}
	return weight, spanning
}

// Whole returns how much of block is whole records. The block must start at a
// record and end with a newline. Whole spoils the Scanner's current batch.
func (s *Scanner) Whole(block []byte) int {
	if !s.quoted {
		return len(block)
	}
	for end := 0; ; {
		quote := bytes.IndexByte(block[end:], '"')
		if quote < 0 {
			return len(block)
		}
		end += bytes.LastIndexByte(block[end:end+quote], '\n') + 1
		used, err := s.next(block, end, len(block), true)
		if err != nil || used == 0 {
			return end
		}
		end += used
	}
}
