package ledger

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/internal/identity"
)

// A stamp is what rotation adds to a name: a counter or a time, after a separator.

const counterDigits = 3 // a longer number is a time, or the ID of a process

func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isSeparator(c byte) bool { return c == '.' || c == '-' || c == '_' }
func isInStamp(c byte) bool {
	return isDigit(c) || isSeparator(c) || c == 'T' || c == 'Z' || c == ':' || c == '+'
}

// draftSuffixes mark a file that is still being made, or is a backup.
var draftSuffixes = []string{".tmp", ".temp", ".part", ".partial", ".bak", ".old", "~"}

// twinName returns the name of the file that another is being compressed or copied from.
func twinName(name string) string {
	for _, suffix := range draftSuffixes {
		name = strings.TrimSuffix(name, suffix)
	}
	return identity.UnpackedName(name)
}

// IsDraft says whether a file is named as one that is still being made.
func IsDraft(name string) bool { return twinName(name) != identity.UnpackedName(name) }

// originals returns the base names that a file may have been copied or rotated from:
// for app.log.2.gz, app.log.2 and app.log.
func originals(base string) (names []string) {
	name := twinName(base)
	if name != base {
		names = append(names, name)
	}
	for from := 1; from < len(name)-1; from++ {
		if !isSeparator(name[from]) || !isDigit(name[from+1]) {
			continue
		}
		for to := from + 2; to <= len(name) && isInStamp(name[to-1]); to++ {
			if !isSeparator(name[to-1]) && (to == len(name) || isSeparator(name[to])) {
				names = append(names, name[:from]+name[to:])
			}
		}
	}
	return names
}

func isDerived(path, original string) bool {
	return slices.Contains(originals(filepath.Base(path)), filepath.Base(original))
}

// isUsualRotation says whether a file has the name of a log with a counter or a date
// added, which is all there is to go by until the log has been seen to rotate.
func isUsualRotation(path, home string) bool {
	if !isDerived(path, home) || IsDraft(path) {
		return false
	}
	name, log := identity.UnpackedName(filepath.Base(path)), filepath.Base(home)
	digits := countDigits(name) - countDigits(log)
	separators := len(name) - len(log) - digits
	isCounter := separators == 1 && digits <= counterDigits && strings.Count(name, ".") > strings.Count(log, ".")
	return name == log || isCounter || digits >= 8 || digits >= 6 && separators > 1
}

func countDigits(name string) (digits int) {
	for i := range len(name) {
		if isDigit(name[i]) {
			digits++
		}
	}
	return digits
}

// A scheme is how a log's rotated files are named. Only the stamp varies, and keeps its shape.
type scheme struct{ dir, prefix, stamp, suffix string }

// schemeOf returns the scheme by which the file at one path came to be at another.
func schemeOf(from, to string) scheme {
	old, name := filepath.Base(from), identity.UnpackedName(filepath.Base(to))
	atBoundary := func(text string, i int) bool {
		return i == 0 || i == len(text) || !isDigit(text[i-1]) && !isLetter(text[i-1]) || isSeparator(text[i])
	}
	prefix, suffix := 0, 0
	for i := 1; i <= min(len(old), len(name)) && old[i-1] == name[i-1]; i++ {
		if atBoundary(old, i) && atBoundary(name, i) {
			prefix = i
		}
	}
	if prefix < len(old) && len(name) > len(old) && strings.HasSuffix(name, old[prefix:]) && isDerived(to, from) {
		suffix = len(old) - prefix
	}
	return scheme{shape(filepath.Dir(to)), name[:prefix], shape(name[prefix : len(name)-suffix]), name[len(name)-suffix:]}
}

func (s scheme) stampOf(path string) (stamp string, ok bool) {
	if stamp, ok = strings.CutPrefix(identity.UnpackedName(filepath.Base(path)), s.prefix); ok {
		stamp, ok = strings.CutSuffix(stamp, s.suffix)
	}
	return stamp, ok && shape(stamp) == s.stamp
}

func (s scheme) fits(path string) bool {
	_, ok := s.stampOf(path)
	return ok && shape(filepath.Dir(path)) == s.dir
}

// counter returns the number of a file that is named with nothing but a counter.
func (s scheme) counter(path string) (n int, ok bool) {
	stamp, ok := s.stampOf(path)
	n, err := strconv.Atoi(strings.Trim(stamp, ".-_"))
	return n, ok && err == nil && countDigits(stamp) <= counterDigits
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c && c <= 'f' }

const calendarWords = " jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun " +
	"monday tuesday wednesday thursday friday saturday sunday "

// shape masks the numbers in a name, and the names of days and months. Counters
// all look alike, and longer numbers only if they are as long.
func shape(name string) string {
	const leastHex = 16 // as in the times of daemontools and runit
	span := func(in func(byte) bool) (n int) {
		for n < len(name) && in(name[n]) {
			n++
		}
		return n
	}
	masked := make([]byte, 0, len(name))
	for name != "" {
		hex, digits, letters := span(isHex), span(isDigit), span(isLetter)
		taken := max(digits, letters, 1)
		switch {
		case hex >= leastHex:
			masked, taken = append(masked, strings.Repeat("#", hex)...), hex
		case digits > counterDigits:
			masked = append(masked, strings.Repeat("#", digits)...)
		case digits > 0:
			masked = append(masked, '#')
		case letters >= 3 && strings.Contains(calendarWords, " "+strings.ToLower(name[:letters])+" "):
			masked = append(masked, '@')
		default:
			masked = append(masked, name[:taken]...)
		}
		name = name[taken:]
	}
	return string(masked)
}

// compareAge orders files by their times of writing. Dates that start with the year tell those best, since
// a compressor may not keep a file's time. Where the clock cannot tell, counters count downwards.
func compareAge(a, b File) int {
	x, y := twinName(filepath.Base(a.Path)), twinName(filepath.Base(b.Path))
	byName, masked := cmp.Or(len(x)-len(y), strings.Compare(x, y)), shape(x)
	year := strings.Index(masked, "####")
	if year >= 0 && masked == shape(y) && x[:year] == y[:year] && byName != 0 {
		return byName
	}
	return cmp.Or(cmp.Compare(a.Modified, b.Modified), -byName, len(a.Path)-len(b.Path), strings.Compare(a.Path, b.Path))
}
