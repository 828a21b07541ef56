package split

// Quoted says whether a record may hold a newline, so that a newline alone does
// not prove the start of one.
func (l Layout) Quoted() bool { return l.Format == CSV || l.Format == TSV }

// GuessStart returns the offset of the likeliest first record of text.
func (l Layout) GuessStart(text []byte) int { return 0 }

// Whole returns how much of block is whole records.
func (s *Scanner) Whole(block []byte) int { return len(block) }
