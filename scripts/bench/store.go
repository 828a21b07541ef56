package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// minRows is the size below which -scale does not shrink an input.
const minRows = 1000

// An input is a recipe for a data file, or for a directory of them.
type input struct {
	stem, ext string // a directory has no ext
	rows      int64
	source    *input // what it is made from, if anything
	write     func(ctx context.Context, s store, path string, rows int64) error
}

func (in input) withRows(rows int64) input {
	in.rows = rows
	return in
}

// A store is the directory that keeps generated inputs between runs.
type store struct {
	dir     string
	scale   float64
	rowfold string
}

func (s store) rows(in input) int64  { return max(minRows, int64(float64(in.rows)*s.scale)) }
func (s store) name(in input) string { return fmt.Sprintf("%s-%d%s", in.stem, s.rows(in), in.ext) }
func (s store) path(in input) string { return filepath.Join(s.dir, s.name(in)) }

// files names an input's files from within the store: as a pattern, and one by one.
func (s store) files(in input) (pattern string, names []string, err error) {
	if in.ext != "" {
		return s.name(in), []string{s.name(in)}, nil
	}
	entries, err := os.ReadDir(s.path(in))
	for _, entry := range entries {
		names = append(names, filepath.Join(s.name(in), entry.Name()))
	}
	return filepath.Join(s.name(in), "*"), names, err
}

// generateAll writes the missing inputs, several at a time: first those that
// stand alone, then those made from them.
func (s store) generateAll(ctx context.Context, workloads []workload) error {
	var standalone, derived []input
	for _, w := range workloads {
		for _, in := range []*input{&w.input, w.base, w.lookup} {
			switch {
			case in == nil:
			case in.source == nil:
				standalone = append(standalone, *in)
			default:
				standalone, derived = append(standalone, *in.source), append(derived, *in)
			}
		}
	}
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return err
	}
	started := map[string]bool{}
	for _, stage := range [][]input{standalone, derived} {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(runtime.GOMAXPROCS(0))
		for _, in := range stage {
			if !started[s.name(in)] {
				started[s.name(in)] = true
				group.Go(func() error { return s.generate(ctx, in) })
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// generate makes an input appear whole or not at all.
func (s store) generate(ctx context.Context, in input) error {
	if _, err := os.Stat(s.path(in)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	log.Printf("generating %s", s.path(in))
	draft := s.path(in) + ".draft"
	defer os.RemoveAll(draft)
	if err := in.write(ctx, s, draft, s.rows(in)); err != nil {
		return fmt.Errorf("generating %s: %w", s.path(in), err)
	}
	return os.Rename(draft, s.path(in))
}

func createFile(path string, fill func(*bufio.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	return errors.Join(fill(out), out.Flush(), file.Close())
}

// challenge is a key;value file from rowfold's own generator.
func challenge(keys int, stations string, rows int64) input {
	stem, names := "keys-"+strconv.Itoa(keys), []string{"--keys", strconv.Itoa(keys)}
	if stations != "" {
		stem, names = strings.TrimSuffix(filepath.Base(stations), filepath.Ext(stations)), append(names, "--stations", stations)
	}
	return input{stem: stem, ext: ".txt", rows: rows, write: func(ctx context.Context, s store, path string, rows int64) error {
		args := append([]string{"gen", "--rows", strconv.FormatInt(rows, 10), "--seed", "1"}, names...)
		if out, err := exec.CommandContext(ctx, s.rowfold, append(args, path)...).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}}
}

// A draw is a row's place in its file, and the random numbers to fill it with.
type draw struct {
	*rand.Rand
	row, rows int64
}

func newDraw(rows int64) *draw { return &draw{Rand: rand.New(rand.NewPCG(1, 2)), rows: rows} }

// writeRows writes a header and then rows until d reaches end.
func writeRows(ctx context.Context, path, header string, d *draw, end int64, appendRow func([]byte, *draw) []byte) error {
	return createFile(path, func(out *bufio.Writer) error {
		_, err := out.WriteString(header)
		for ; d.row < end && err == nil && ctx.Err() == nil; d.row++ {
			_, err = out.Write(append(appendRow(out.AvailableBuffer(), d), '\n'))
		}
		return errors.Join(err, ctx.Err())
	})
}

// composed is a file whose rows come from appendRow.
func composed(stem, ext string, rows int64, header string, appendRow func([]byte, *draw) []byte) input {
	return input{stem: stem, ext: ext, rows: rows, write: func(ctx context.Context, _ store, path string, rows int64) error {
		return writeRows(ctx, path, header, newDraw(rows), rows, appendRow)
	}}
}

// scattered is a directory of CSV files, each with a header and rowsEach rows.
func scattered(stem string, rows, rowsEach int64, header string, appendRow func([]byte, *draw) []byte) input {
	return input{stem: stem, rows: rows, write: func(ctx context.Context, _ store, dir string, rows int64) error {
		err := os.MkdirAll(dir, 0o755)
		for d := newDraw(rows); d.row < rows && err == nil; {
			path := filepath.Join(dir, fmt.Sprintf("%05d.csv", d.row/rowsEach))
			err = writeRows(ctx, path, header, d, min(d.row+rowsEach, rows), appendRow)
		}
		return err
	}}
}

// derived is source passed through convert.
func derived(source input, stem, ext string, convert func(*bufio.Writer, io.Reader) error) input {
	return input{stem: stem, ext: ext, rows: source.rows, source: &source, write: func(_ context.Context, s store, path string, _ int64) error {
		file, err := os.Open(s.path(source))
		if err != nil {
			return err
		}
		defer file.Close()
		return createFile(path, func(out *bufio.Writer) error { return convert(out, file) })
	}}
}

// rewritten is source with each line respelled.
func rewritten(source input, label string, respell func(b, line []byte, d *draw) []byte) input {
	return derived(source, source.stem+"-"+label, source.ext, func(out *bufio.Writer, in io.Reader) error {
		lines, d := bufio.NewScanner(in), newDraw(0)
		for lines.Scan() {
			if _, err := out.Write(append(respell(out.AvailableBuffer(), lines.Bytes(), d), '\n')); err != nil {
				return err
			}
		}
		return lines.Err()
	})
}
