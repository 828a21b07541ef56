package learn

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/rowfold/rowfold/cmd/internal/gen"
	"github.com/rowfold/rowfold/cmd/internal/learn/ladder"
)

const maxNameBytes = 100

// An input is a file that is known to be in the challenge's form, and its answer.
type input struct {
	path       string
	rows, size int64
	stations   int
	answer     string
}

// prepare returns the file for the steps to run on. They check nothing, so it
// is checked here, which also brings it into the page cache.
func prepare(ctx context.Context, opts Options, scratch string) (input, error) {
	path, own := opts.File, filepath.Join(scratch, "measurements.txt")
	if path == "" {
		rows := cmp.Or(opts.Rows, DefaultRows)
		fmt.Fprintf(opts.Stderr, "Generating %s rows.\n", humanize.Comma(rows))
		path = own
		if err := create(own, func(w io.Writer) error { return gen.Write(ctx, w, gen.Options{Rows: rows}) }); err != nil {
			return input{}, err
		}
	}
	in, tidy, err := survey(ctx, path, io.Discard)
	if err != nil || tidy {
		return in, err
	}

	fmt.Fprintln(opts.Stderr, "The early steps need bare rows, each ended by a newline: running on a tidied copy.")
	err = create(own, func(w io.Writer) (err error) {
		in, _, err = survey(ctx, path, w)
		return err
	})
	in.path = own
	return in, err
}

func create(path string, fill func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	return errors.Join(fill(buffered), buffered.Flush(), file.Close())
}

// survey checks every row of a file, works out its answer, and copies the bare
// rows to w. The file is tidy if it holds just those: no byte order mark,
// comments at the top, carriage returns or blank lines, and a final newline.
func survey(ctx context.Context, path string, w io.Writer) (in input, tidy bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return in, false, err
	}
	if !info.Mode().IsRegular() {
		return in, false, fmt.Errorf("%s is not an ordinary file, and every step must read it afresh", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return in, false, err
	}
	defer file.Close()

	in.path, tidy = path, true
	stations := ladder.Stations{}
	lines := bufio.NewReaderSize(file, 1<<16)
	for number := 1; ctx.Err() == nil; number++ {
		line, err := lines.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return in, false, notChallenge(path, number, line, errors.New("the line is far too long"))
		case err != nil && !errors.Is(err, io.EOF):
			return in, false, err
		case len(line) == 0 && in.rows == 0:
			return in, false, fmt.Errorf("%s has no rows: leave the file out to have one generated", path)
		case len(line) == 0:
			in.stations, in.answer = len(stations), stations.String()
			return in, tidy, nil
		}

		row := bytes.TrimRight(line, "\r\n")
		if number == 1 {
			row = bytes.TrimPrefix(row, []byte("\ufeff"))
		}
		name, tenths, fault := parseRow(row)
		if fault != nil {
			if isComment := in.rows == 0 && bytes.HasPrefix(row, []byte("#")); !isComment && len(bytes.Trim(row, " \t;")) > 0 {
				return in, false, notChallenge(path, number, row, fault)
			}
			tidy = false
			continue
		}
		tidy = tidy && len(line) == len(row)+1 && line[len(row)] == '\n'
		stations.At(name).Add(tenths)
		in.rows, in.size = in.rows+1, in.size+int64(len(row)+1)
		if _, err := w.Write(append(row, '\n')); err != nil {
			return in, false, err
		}
	}
	return in, false, context.Cause(ctx)
}

func notChallenge(path string, number int, row []byte, fault error) error {
	return fmt.Errorf("%s:%d: %w: %.60q\nThe lesson needs the challenge's rows, such as Oslo;-3.4. "+
		"Leave the file out to have one generated, or read it with rowfold itself", path, number, fault, row)
}

// parseRow accepts only what the challenge's rules allow.
func parseRow(row []byte) (name []byte, tenths int64, err error) {
	name, value, found := bytes.Cut(row, []byte(";"))
	switch {
	case !utf8.Valid(row):
		return nil, 0, errors.New("the row is not UTF-8")
	case !found:
		return nil, 0, errors.New("the row has no semicolon")
	case len(name) == 0 || len(name) > maxNameBytes:
		return nil, 0, fmt.Errorf("the name has %d bytes, not 1 to %d", len(name), maxNameBytes)
	case name[0] == '"':
		return nil, 0, errors.New("the name starts with a quote, which the CSV reader of step 1 would drop")
	case bytes.ContainsFunc(name, unicode.IsControl):
		return nil, 0, errors.New("the name holds a control character")
	}

	digits, negative := bytes.CutPrefix(value, []byte("-"))
	point := len(digits) - len(".0")
	valid := point == 1 || point == 2
	for i, c := range digits {
		if i == point {
			valid = valid && c == '.'
		} else {
			valid, tenths = valid && '0' <= c && c <= '9', tenths*10+int64(c-'0')
		}
	}
	if !valid {
		return nil, 0, errors.New("the value is not a number from -99.9 to 99.9 with one decimal")
	}
	if negative {
		tenths = -tenths
	}
	return name, tenths, nil
}
