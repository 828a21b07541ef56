package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/worker"
)

// An alertError lists the groups that meet the conditions of --fail-if. It ends a run after its result is printed.
type alertError struct{ lines []string }

func (e *alertError) Error() string { return strings.Join(e.lines, "\n") }

// IsAlert says whether a result was printed, and met a condition of --fail-if.
func IsAlert(err error) bool {
	_, is := errors.AsType[*alertError](err)
	return is
}

// An alarm is one query's condition, and the groups that meet it.
type alarm struct {
	condition string   // with the query's name
	groups    []string // the first so many, each by its keys; one with no keys is empty
	unlisted  int
	untested  bool
}

func (a *answer) alarms() (alarms []alarm) {
	for i, result := range a.results {
		if a.orders[i].FailIf == "" {
			continue
		}
		failing := result.Failing()
		each := alarm{condition: a.orders[i].FailIf, unlisted: failing.Count - len(failing.Keys), untested: failing.Untested}
		if name := a.Sections[i].Name; name != "" {
			each.condition = "[" + name + "] " + each.condition
		}
		for _, key := range failing.Keys {
			cells := make([]string, len(key))
			for j, cell := range key {
				cells[j] = fmt.Sprintf("%s=%q", failing.Names[j], cell)
			}
			each.groups = append(each.groups, strings.Join(cells, " "))
		}
		alarms = append(alarms, each)
	}
	return alarms
}

// tell words what the condition does for some groups, and for so many more.
func (a alarm) tell(verb string, groups []string, more int) string {
	const shown = 10
	more += max(len(groups)-shown, 0)
	text := a.condition + " " + verb
	if len(groups) > 0 && groups[0] != "" {
		text += " for " + strings.Join(groups[:min(len(groups), shown)], "; ")
	}
	if more > 0 {
		text += " and " + Count(more, "other group")
	}
	return text
}

// failures words each condition that some group meets.
func (a *answer) failures() (lines []string) {
	for _, each := range a.alarms() {
		if len(each.groups) > 0 {
			lines = append(lines, "failed: "+each.tell("holds", each.groups, each.unlisted))
		}
	}
	return lines
}

// noteUntested tells of each condition that had nothing to test.
func (a *answer) noteUntested(console *Console) {
	for _, each := range a.alarms() {
		if each.untested {
			note := fmt.Sprintf(`--fail-if had no value to test in %s; to fail then too, test "is null" or "count = 0"`, each.condition)
			console.noteOnce(&worker.Summary{Notes: []string{note}})
		}
	}
}

// alert returns an error if there are failures.
func (a *answer) alert() error {
	if lines := a.failures(); len(lines) > 0 {
		return &alertError{lines}
	}
	return nil
}

// A watch remembers which groups met their conditions in the last answer of a run that goes on.
type watch struct{ last []alarm }

// changes words which groups have started and stopped meeting their conditions.
func (w *watch) changes(a *answer) (lines []string) {
	now := a.alarms()
	for i, each := range now {
		var before alarm
		if w.last != nil {
			before = w.last[i]
		}
		if started := each.notIn(before); len(started) > 0 {
			lines = append(lines, "failing: "+each.tell("now holds", started, 0))
		}
		if stopped := before.notIn(each); len(stopped) > 0 {
			lines = append(lines, "recovered: "+each.tell("no longer holds", stopped, 0))
		}
		if each.unlisted+before.unlisted > 0 && len(each.groups)+each.unlisted != len(before.groups)+before.unlisted {
			lines = append(lines, fmt.Sprintf("%s now holds for %s", each.condition, Count(len(each.groups)+each.unlisted, "group")))
		}
	}
	w.last = now
	return lines
}

// notIn returns the groups that the other alarm is known not to have.
func (a alarm) notIn(other alarm) []string {
	return slices.DeleteFunc(slices.Clone(a.groups), func(group string) bool { return other.unlisted > 0 || slices.Contains(other.groups, group) })
}
