package times

import (
	"time"

	"github.com/rowfold/rowfold/internal/token"
)

const dateAndHour = "2006010215"

// IsDateAndHour says whether text is such as 2026030108, which is also an epoch between 2030 and 2036.
func IsDateAndHour(text []byte) bool {
	if len(text) != len(dateAndHour) || string(text[:2]) != "19" && string(text[:2]) != "20" {
		return false
	}
	_, err := time.Parse(dateAndHour, string(text))
	return err == nil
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
