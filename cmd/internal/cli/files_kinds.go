package cli

import (
	"bytes"
	"compress/gzip"
	"io"
	"regexp"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/saved"
)

// A kind is the sort of file that a flag writes, and so may replace.
type kind struct {
	name    string
	matches func(file io.Reader) bool
}

// kinds has an entry for each flag whose files can be recognised. Any other,
// such as --rejects, replaces only an empty file.
var kinds = map[string]kind{
	"--save":       savedResult,
	"--state":      savedResult,
	"--report":     {"a report", startsWith(`<!doctype html>\n(.*\n){0,5}<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; `)},
	"--metrics":    {"rowfold's metrics", startsWith(`# HELP rowfold_`)},
	"--trace":      {"a trace", startsWith(`\{"traceEvents":\[\{"name":"process_name","ph":"M","ts":0,"pid":1,"tid":0,`)},
	"--joblog":     {"a job log", startsWith(`\{"range":\d+,"offset":\d+,"length":\d+,"attempt":`)},
	"--cpuprofile": {"a CPU profile", isProfile},
	"gen":          {"an input for the challenge", isChallenge},
}

var (
	savedResult  = kind{"a saved result", func(file io.Reader) bool { return saved.IsSaved(head(file)) }}
	mergedResult = kind{"a result that a merge wrote, or one that this merge reads", wasMerged}
)

// headSize is how much of a file is read to tell its kind.
const headSize = 64 << 10

func head(file io.Reader) []byte {
	text, _ := io.ReadAll(io.LimitReader(file, headSize)) // what cannot be read matches no kind
	return text
}

// startsWith compiles its pattern only when it is used, which spares every worker's start.
func startsWith(pattern string) func(io.Reader) bool {
	return func(file io.Reader) bool { return regexp.MustCompile(`\A` + pattern).Match(head(file)) }
}

func isChallenge(file io.Reader) bool {
	text := head(file)
	if len(text) == headSize {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	return regexp.MustCompile(`\A([^;\n]+;-?\d\d?\.\d\n)+\z`).Match(text)
}

// isProfile looks for the unit of time, as a profile's table of strings holds it.
func isProfile(file io.Reader) bool {
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return false
	}
	profile, _ := io.ReadAll(io.LimitReader(unpacked, 64*headSize))
	return bytes.Contains(profile, []byte("\x32\x0bnanoseconds"))
}

func wasMerged(file io.Reader) bool {
	header, err := saved.Inspect[aggregate.Recipe](file)
	return err == nil && header.Merged
}
