package eval

import (
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/typed"
)

// Syslog and nginx have three grades of the level fatal. They are in
// order where a field keeps their words, and are lost where it has only "fatal".
const (
	crit = 1 + iota
	alert
	emerg
)

var fatalGrades = map[string]int{"crit": crit, "critical": crit, "alert": alert, "emerg": emerg, "emergency": emerg}

// gradeOf returns 0 for text that is no grade.
func gradeOf(text string) int { return fatalGrades[strings.ToLower(text)] }

// orderGrades compares two spellings of fatal. One with no grade equals them all.
func orderGrades(a, b []byte) int {
	x, y := gradeOf(string(a)), gradeOf(string(b))
	if x == 0 || y == 0 {
		return 0
	}
	return max(-1, min(1, x-y))
}

// refuseLostGrades refuses a test of e that would part the grades, if e has lost them. The test picks the given words.
// Most logs that write "critical" have nothing above it, so that word stands for all three.
func (p *Program) refuseLostGrades(e, test *syntax.Expr, picked ...string) {
	if !p.holdsLevels(e) {
		return
	}
	var grades []int
	for _, word := range picked {
		if slices.Contains(typed.Fatal.Spellings(), word) {
			return
		}
		if grade := gradeOf(word); grade != 0 && !slices.Contains(grades, grade) {
			grades = append(grades, grade)
		}
	}
	if len(grades) > 0 && len(grades) < emerg {
		p.refuse(test, `crit, alert and emerg are all the level fatal: write 'fatal', or seek the log's own word, as in _line ~ '\[emerg\]'`)
	}
}
