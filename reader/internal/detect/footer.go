package detect

import (
	"bytes"
	"slices"
	"strings"
)

// statisticWords label the lines of a footer. Some are ordinary values too, as Max and SD are.
var statisticWords = strings.Fields("sum average avg mean median min minimum max maximum count n sd std stdev stddev variance")

// namesStatistic says whether the row has numbers, and its first text is such as Mean or Std. Dev.
func (t *Total) namesStatistic() bool {
	const longest = len("Std. Dev.:")
	if t.column < 0 || len(t.row.cells[t.column]) > longest {
		return false
	}
	return slices.Contains(statisticWords, lettersOf(t.row.cells[t.column])) && slices.ContainsFunc(t.row.cells, isAmount)
}

// lettersOf returns a label in lower case, less its spaces and punctuation.
func lettersOf(label []byte) string {
	letters := make([]byte, 0, 16)
	for _, c := range label {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != ' ' && c != '.' && c != ':' {
			letters = append(letters, c)
		}
	}
	return string(letters)
}

// footerOfStatistics is given lines whose last names a statistic, and is so many rows from the end. It returns
// the first of a run of those below other rows. Two, or a blank line above them, make a footer. One alone
// may be someone called Max, so its numbers must bear it out.
func (r *Reading) footerOfStatistics(lines []byte, at place, rows int) *Total {
	var top *Total
	isSetOff := false
	for end, start := len(lines), 0; end > 0; end = start {
		start = bytes.LastIndexByte(lines[:end-1], '\n') + 1
		switch t := r.totalAt(lines, start, end, at); {
		case t.row.filled() == 0:
			isSetOff = true
		case t.namesStatistic() && (top == nil || !bytes.Equal(t.row.cells[t.column], top.row.cells[top.column])):
			if t.rows, t.label = rows, max(t.label, sumLabel); top != nil {
				t.rows, t.label, t.place = top.rows+1, totalLabel, nearEnd
			}
			top = t
		case top == nil || t.label == totalLabel || t.namesStatistic():
			return nil
		default:
			if isSetOff {
				top.label = totalLabel
			}
			return top
		}
	}
	return nil
}

// isStatistic says whether each of the row's numbers is the least, the greatest or the count of its column, as a label says.
func (s *sums) isStatistic(label []byte) bool {
	word := lettersOf(label)
	_, matches := s.odds(func(c *columnSum) float64 {
		want, ok := map[string]float64{
			"min": c.all.least, "minimum": c.all.least, "max": c.all.most, "maximum": c.all.most, "count": float64(c.all.count),
		}[word]
		if ok && c.all.least < c.all.most && want == c.total.Float64() {
			return 1
		}
		return 0
	})
	return matches > 0 && matches == s.width
}
