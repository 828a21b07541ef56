package jsonl

import (
	"bytes"
	"errors"
	"slices"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/jsontape"
)

// Fits says whether a line is a JSON object. One that is broken still counts,
// and so do several on a line, but not one that is only the first cell of a row.
func Fits(line []byte) bool {
	if !startsJSONObject(line) {
		return false
	}
	err := new(jsontape.Tape).Parse(line, 0)
	if errors.Is(err, jsontape.ErrTrailing) {
		return bytes.Contains(line, []byte(`}{"`)) && bytes.HasSuffix(bytes.TrimSpace(line), []byte("}"))
	}
	return err == nil || firstVisible(bytes.TrimSpace(line)[1:]) == '"'
}

// Survey yields the path to each plain value, empty object and empty array in
// the valid lines of text. A path is valid only until the next.
func Survey(text []byte, yield func([]field.Step) bool) {
	var tape jsontape.Tape
	var path []field.Step
	var line []byte
	var walk func(parent int) bool
	walk = func(parent int) bool {
		depth := len(path)
		for rank, child := range tape.Children(parent) {
			step := field.Step{Index: rank, IsIndex: true}
			if tape.Values[parent].Kind == jsontape.Object {
				step = field.Step{Name: string(tape.Name(child))}
			}
			path = append(path[:depth], step)
			if nested := tape.HasChildren(child); nested && !walk(child) || !nested && !yield(path) {
				return false
			}
			if v := tape.Values[child]; v.Kind == jsontape.String && !surveyString(line[v.Start:v.End], path, yield) {
				return false
			}
		}
		return true
	}
	for line = range bytes.Lines(text) {
		path = path[:0]
		if startsJSONObject(line) && tape.Parse(line, jsontape.MaxDepth) == nil && !walk(0) {
			return
		}
	}
}

// surveyString yields the paths into an object that a string holds, and says whether to go on.
func surveyString(text []byte, path []field.Step, yield func([]field.Step) bool) (more bool) {
	more = true
	if startsJSONObject(text) {
		object := bytes.ReplaceAll(logtext.Unescape(nil, text), []byte("\n"), []byte(" "))
		Survey(object, func(rest []field.Step) bool {
			more = yield(slices.Concat(path, rest))
			return more
		})
	}
	return more
}

var (
	errArray  = errors.New("this is one JSON array, not JSON lines: convert it with jq -c '.[]'")
	errPretty = errors.New("this JSON is pretty-printed, and each object must be on one line: convert it with jq -c '.'")
)

// RefuseDocument returns an error for the two kinds of JSON that people take for JSON lines.
func RefuseDocument(text []byte) error {
	opener := firstVisible(text)
	if opener != '[' && opener != '{' {
		return nil
	}
	text = bytes.TrimSpace(text)
	var tape jsontape.Tape
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	if opener == '[' {
		if err := tape.Parse(text, 0); err == nil || errors.Is(err, jsontape.ErrCutShort) || firstVisible(text[1:]) == '{' {
			return errArray
		}
		return nil
	}
	if len(rest) == 0 || !errors.Is(tape.Parse(first, 0), jsontape.ErrCutShort) {
		return nil
	}
	// The first line may just be a record that was cut short, with whole ones after it.
	second, _, _ := bytes.Cut(rest, []byte("\n"))
	if bytes.HasPrefix(second, []byte("{")) && tape.Parse(second, 0) == nil {
		return nil
	}
	if err := tape.Parse(text, 0); err == nil || errors.Is(err, jsontape.ErrCutShort) || errors.Is(err, jsontape.ErrTrailing) {
		return errPretty
	}
	return nil
}
