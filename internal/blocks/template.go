package blocks

// A key whose [Column.Func] is TemplateFunc is grouped in two steps. Aggregating masks
// each message, and saved results hold those. Finishing folds them into templates.
const (
	TemplateFunc = "template"

	// MaskedValue stands for each word that had a digit, so a masked message has no other digits.
	MaskedValue = '0'
)
