package pattern

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/internal/token"
)

// maxMatches bounds the memory for the matches in one text, which is many times that of the text.
const maxMatches = 1_000_000

var errTooManyMatches = fmt.Errorf("replace is over the limit of %d matches in one text", maxMatches)

// A Replacer rewrites every match of a pattern.
type Replacer struct {
	pattern *Pattern
	pieces  []piece
	ending  string
}

// A piece is some fixed text and the group that follows it.
type piece struct {
	text  string
	group int
}

// Replacer reads a template, in which $1, ${1} and ${name} stand for groups and
// $$ for a dollar sign. Unlike in package regexp, $1x is the first group and an x,
// and a group that does not exist is an error.
func (p *Pattern) Replacer(template string) (*Replacer, error) {
	r := &Replacer{pattern: p}
	if strings.Contains(template, `\1`) && len(p.Names()) > 1 {
		return nil, errors.New(`a group is written $1, not \1`)
	}
	for {
		text, rest, found := strings.Cut(template, "$")
		r.ending += text
		if !found {
			return r, nil
		}
		name, size := groupName(rest)
		if size == 0 {
			r.ending, template = r.ending+"$", strings.TrimPrefix(rest, "$")
			continue
		}
		group, err := strconv.Atoi(name)
		if err != nil {
			group = slices.Index(p.Names(), name)
		}
		if name == "" || group < 0 || group >= len(p.Names()) {
			return nil, fmt.Errorf("the regular expression has no group %q; for a dollar sign, write $$", name)
		}
		r.pieces, r.ending, template = append(r.pieces, piece{r.ending, group}), "", rest[size:]
	}
}

// groupName reads what follows a dollar sign. The size is 0 if that names no group.
func groupName(text string) (name string, size int) {
	if inside, _, closed := strings.Cut(text, "}"); closed && strings.HasPrefix(inside, "{") {
		return inside[1:], len(inside) + 1
	}
	size = token.LeadingDigits([]byte(text))
	if size == 0 {
		size = len(text) - len(strings.TrimLeftFunc(text, syntax.IsWordChar))
	}
	return text[:size], size
}

// Append appends text with its matches replaced. It gives up once dst is longer than limit.
// Text with too many matches is an error, and adds nothing.
func (r *Replacer) Append(dst, text []byte, limit int) ([]byte, error) {
	done := 0
	all, size := r.pattern.findAll(text), 2*len(r.pattern.Names())
	if len(all) > maxMatches*size {
		return dst, errTooManyMatches
	}
	for ; len(all) > 0 && len(dst) <= limit; all = all[size:] {
		dst = append(dst, text[done:all[0]]...)
		for _, piece := range r.pieces {
			dst = append(dst, piece.text...)
			if start := all[2*piece.group]; start >= 0 && len(dst) <= limit {
				dst = append(dst, text[start:all[2*piece.group+1]]...)
			}
		}
		dst, done = append(dst, r.ending...), all[1]
	}
	return append(dst, text[done:]...), nil
}
