package source

// A Format is what a log's later generations inherit. It is part of the saved format, and holds no row.
type Format struct {
	Name        string   `json:"name"`
	Wrappers    []string `json:"wrappers,omitempty"`    // the outermost first
	LogFormat   string   `json:"logFormat,omitempty"`   // of an access log
	Declaration string   `json:"declaration,omitempty"` // the lines that name a log's columns
	Delimiter   byte     `json:"delimiter,omitempty"`   // of a table
	Columns     []string `json:"columns,omitempty"`     // the names in a table's header
}

// A Sequel is an input that goes on from an earlier one.
type Sequel struct {
	Format *Format // of the earlier one, or nil
	Start  int     // so many bytes at the start are no part of the input
	Only   bool    // the text is just records of that format, with no title or header
}

// A Sequencer reads an input as a [Sequel].
type Sequencer interface {
	// DetectSequel is [Input.Detect] for a sequel. It also returns what the next should inherit.
	DetectSequel(Needs, Sequel) (Reading, *Format, error)

	// HoldBack, called before any cut, leaves out an unfinished last record, as [Mode.Growing] does for a plain file.
	HoldBack() error

	// Text returns up to so many bytes from an offset, whether their last line has ended or not.
	// A stream is read on to there.
	Text(offset int64, most int) ([]byte, error)

	// Unfinished returns what is left of a stream once it has been cut.
	Unfinished() []byte
}
