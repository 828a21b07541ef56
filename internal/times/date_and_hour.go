package times

import (
	"bytes"
	"time"

	"github.com/rowfold/rowfold/internal/token"
)

const dateAndHour = "2006010215"

// IsDateAndHour says whether text is such as 2026030108, which is also an epoch between 2030 and 2036.
// Its hour may be 24, as weather services count them, and it may end in the .0 of a float.
func IsDateAndHour(text []byte) bool {
	text = bytes.TrimSuffix(bytes.TrimSpace(text), []byte(".0"))
	if len(text) != len(dateAndHour) || string(text[:2]) != "19" && string(text[:2]) != "20" {
		return false
	}
	day, hour := string(text[:8]), string(text[8:])
	_, err := time.Parse(dateAndHour[:8], day)
	return err == nil && token.LeadingDigits(text) == len(text) && hour <= "24"
}

// HasDateAndHour says whether some run of digits in text passes [IsDateAndHour]. It looks at few of the other bytes.
func HasDateAndHour(text []byte) bool {
	for at := 0; at < len(text); at += len(dateAndHour) {
		if !token.IsDigit(text[at]) {
			continue
		}
		start := at
		for start > 0 && token.IsDigit(text[start-1]) {
			start--
		}
		if at += token.LeadingDigits(text[at:]); IsDateAndHour(text[start:at]) {
			return true
		}
	}
	return false
}
