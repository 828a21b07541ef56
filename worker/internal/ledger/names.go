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

// Some rotators give a file a passing name while it waits to be compressed. Logback adds the
// clock's nanoseconds and .tmp. Svlogd and multilog call it @TIME.u, write @TIME.t, and rename that @TIME.s.

// unstagedName returns a path without what marks it as waiting to be compressed.
func unstagedName(path string) string {
	const leastNanoDigits = 9
	if name, ok := strings.CutSuffix(path, ".tmp"); ok {
		if stem := strings.TrimRight(name, "0123456789"); len(name)-len(stem) >= leastNanoDigits && stem != "" && isLetter(stem[len(stem)-1]) {
			return stem
		}
	}
	return cutTAISuffix(path, ".u")
}

// cutTAISuffix removes a suffix from a name that is a TAI64N time.
func cutTAISuffix(path, suffix string) string {
	if name, ok := strings.CutSuffix(path, suffix); ok && isTAI(filepath.Base(name)) {
		return name
	}
	return path
}

func isTAI(base string) bool {
	return len(base) == 25 && base[0] == '@' && strings.Trim(base[1:], "0123456789abcdef") == ""
}

// unpackedName returns the name that a generation has whether it is plain, waiting or compressed.
func unpackedName(path string) string {
	return identity.UnpackedName(cutTAISuffix(unstagedName(path), ".s"))
}

// isPackedName says whether a file is named as a compressed one may be.
func isPackedName(path string) bool { return unpackedName(path) != unstagedName(path) }

// twinName is unpackedName, for a draft or a backup too.
func twinName(name string) string {
	name = cutTAISuffix(unstagedName(name), ".t")
	for _, suffix := range draftSuffixes {
		name = strings.TrimSuffix(name, suffix)
	}
	return unpackedName(name)
}

// IsDraft says whether a file is named as one that is still being made.
func IsDraft(name string) bool { return twinName(name) != unpackedName(name) }

// originals returns the base names that a file may have been copied or rotated from:
// for app.log.2.gz, app.log.2 and app.log.
func originals(base string) (names []string) {
	name := twinName(base)
	if name != base {
		names = append(names, name)
	}
	if isTAI(name) {
		return append(names, "current")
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
	name, log := unpackedName(filepath.Base(path)), filepath.Base(home)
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
	old, name := filepath.Base(from), unpackedName(filepath.Base(to))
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
	if stamp, ok = strings.CutPrefix(unpackedName(filepath.Base(path)), s.prefix); ok {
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

// sortGenerations puts a log's rotated files in the order of writing. If only their counters differ, those
// tell it, and the times tell which way they count. Oldest is the path of the generation before them all, if known.
func sortGenerations(files []File, oldest string) []File {
	slices.SortFunc(files, compareAge)
	if files = slices.Compact(files); len(files) < 2 {
		return files
	}
	nameOf := func(path string) string { return twinName(filepath.Base(path)) }
	like := shape(nameOf(files[0].Path))
	if strings.Contains(like, "####") || slices.ContainsFunc(files, func(f File) bool { return shape(nameOf(f.Path)) != like }) {
		return files
	}
	anchored := oldest != "" && shape(nameOf(oldest)) == like
	for _, direction := range []int{-1, +1} {
		compare := func(a, b string) int { return direction * compareNames(nameOf(a), nameOf(b)) }
		counted := slices.SortedStableFunc(slices.Values(files), func(a, b File) int { return compare(a.Path, b.Path) })
		// An empty file has the time of its making, and a compressed one may have that of its compression.
		timed := slices.DeleteFunc(slices.Clone(counted), func(f File) bool {
			return f.Size == 0 || anchored && isPackedName(f.Path)
		})
		if (!anchored || compare(oldest, counted[0].Path) <= 0) &&
			slices.IsSortedFunc(timed, func(a, b File) int { return cmp.Compare(a.Modified, b.Modified) }) {
			return counted
		}
	}
	return files // the counters go round in a ring
}

// isAfter says whether one generation was written after another, by their times and by any counters.
func isAfter(a, b File) bool {
	return compareAge(a, b) > 0 && sortGenerations([]File{a, b}, "")[0] == b
}

// compareNames orders names of one shape by their numbers.
func compareNames(x, y string) int {
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	digits := func(name string) int { return len(name[same:]) - len(strings.TrimLeft(name[same:], "0123456789")) }
	if len(x) == len(y) { // its numbers may be hexadecimal
		return strings.Compare(x, y)
	}
	return cmp.Or(digits(x)-digits(y), strings.Compare(x, y))
}

// compareAge orders files by their times of writing. Dates that start with the year tell those best, since
// a compressor may not keep a file's time. Where the clock cannot tell, counters count downwards.
func compareAge(a, b File) int {
	x, y := twinName(filepath.Base(a.Path)), twinName(filepath.Base(b.Path))
	byName, masked := compareNames(x, y), shape(x)
	year := strings.Index(masked, "####")
	if year >= 0 && masked == shape(y) && x[:year] == y[:year] && byName != 0 {
		return byName
	}
	return cmp.Or(cmp.Compare(a.Modified, b.Modified), -byName, len(a.Path)-len(b.Path), strings.Compare(a.Path, b.Path))
}
