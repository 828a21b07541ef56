package csv

// Limits on what GuessStart reads.
const (
	guessReach   = 64 << 10
	guessRecords = 4
)

// GuessStart returns the offset of the likeliest first record of text, which
// follows some newline. The text may start between records or within a quoted
// cell: both readings are tried, and the one with fewer oddities wins.
func (d Dialect) GuessStart(text []byte) int {
	text = text[:min(len(text), guessReach)]
	closing := closingQuote(text, 0)
	if closing < 0 {
		return 0
	}
	next := d.skipSpaces(text, closing+1)
	if !d.endsCell(text, next) {
		return 0
	}
	var r record
	if !d.parseQuoted(&r, text, next, true) || r.fault != "" || r.end == len(text) || r.width() > d.Width {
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
func (d Dialect) oddities(text []byte, start, past int) (weight int, spanning bool) {
	var r record
	for left := guessRecords; left > 0 && d.parse(&r, text, start, true) && r.end < len(text); start = r.end + 1 {
		switch {
		case r.fault != "" || r.width() != d.Width && !r.blank(text):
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

// RecordEnd returns the newline that ends the record at start, or the end of the text.
func (d Dialect) RecordEnd(text []byte, start int, more bool) int {
	var room [32]uint32
	r := record{delimiters: room[:0]}
	if !d.parse(&r, text, start, more) {
		return len(text)
	}
	return r.end
}
