package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"
)

// minRows is the size below which -scale does not shrink an input.
const minRows = 1000

// An input is a recipe for a data file, or for a directory of them.
type input struct {
	stem, ext string // a directory has no ext
	stations  string // the stem instead, and the file of its keys, under -stations
	rows      int64
	tables    spellings // how each peer reads it
	write     func(ctx context.Context, s store, path string, rows int64) error
}

func (in input) withRows(rows int64) input {
	in.rows = rows
	return in
}

// A store is the directory that keeps generated inputs between runs.
type store struct {
	dir, rowfold, stations string
	scale                  float64
}

func (s store) rows(in input) int64  { return max(minRows, int64(float64(in.rows)*s.scale)) }
func (s store) path(in input) string { return filepath.Join(s.dir, s.name(in)) }

func (s store) name(in input) string {
	if s.stations != "" && in.stations != "" {
		in.stem = in.stations
	}
	return fmt.Sprintf("%s-%d%s", in.stem, s.rows(in), in.ext)
}

// generateAll writes the missing inputs, several at a time.
func (s store) generateAll(ctx context.Context, chosen []workload) error {
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	started := map[string]bool{}
	for _, w := range chosen {
		for _, in := range []*input{&w.input, w.second} {
			if in != nil && !started[s.name(*in)] && ctx.Err() == nil {
				started[s.name(*in)] = true
				group.Go(func() error { return s.generate(ctx, *in) })
			}
		}
	}
	return group.Wait()
}

// generate makes an input appear whole or not at all.
func (s store) generate(ctx context.Context, in input) error {
	if _, err := os.Stat(s.path(in)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	log.Printf("generating %s", s.path(in))
	draft := s.path(in) + ".draft"
	defer os.RemoveAll(draft)
	if err := in.write(ctx, s, draft, s.rows(in)); err != nil {
		return fmt.Errorf("generating %s: %w", s.path(in), err)
	}
	return os.Rename(draft, s.path(in))
}

// warm reads a file or a directory into the page cache and returns its size.
// It flushes the files too, so that no write-back competes with a timed run.
func warm(root string) (total int64, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		size, err := io.Copy(io.Discard, file)
		total += size
		return errors.Join(err, file.Sync(), file.Close())
	})
	return total, err
}

// challenge is a key;value file from rowfold's own generator.
func challenge(keys int, stations string, rows int64) input {
	return input{"keys-" + strconv.Itoa(keys), ".txt", stations, rows, pairsTable, func(ctx context.Context, s store, path string, rows int64) error {
		args := []string{"gen", path, "--rows", strconv.FormatInt(rows, 10), "--seed", "1", "--keys", strconv.Itoa(keys)}
		if s.stations != "" && stations != "" {
			args = append(args, "--stations", filepath.Join(s.stations, stations+".txt"))
		}
		if out, err := exec.CommandContext(ctx, s.rowfold, args...).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}}
}

// writeRows writes a header and then rows until d reaches end.
func writeRows(ctx context.Context, path, header string, d *draw, end int64, appendRow func([]byte, *draw) []byte) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<16)
	_, err = out.WriteString(header)
	for ; d.row < end && err == nil && ctx.Err() == nil; d.row++ {
		_, err = out.Write(append(appendRow(out.AvailableBuffer(), d), '\n'))
	}
	return errors.Join(err, ctx.Err(), out.Flush(), file.Close())
}

// composed is a file whose rows come from appendRow.
func composed(name string, rows int64, tables spellings, header string, appendRow func([]byte, *draw) []byte) input {
	stem, ext, _ := strings.Cut(name, ".")
	return input{stem, "." + ext, "", rows, tables, func(ctx context.Context, _ store, path string, rows int64) error {
		return writeRows(ctx, path, header, newDraw(rows), rows, appendRow)
	}}
}

// scattered is a directory of CSV files, each with a header and rowsEach rows.
func scattered(stem string, rows, rowsEach int64, tables spellings, header string, appendRow func([]byte, *draw) []byte) input {
	return input{stem, "", "", rows, tables, func(ctx context.Context, _ store, dir string, rows int64) error {
		err := os.MkdirAll(dir, 0o755)
		for d := newDraw(rows); d.row < rows && err == nil; {
			path := filepath.Join(dir, fmt.Sprintf("%05d.csv", d.row/rowsEach))
			err = writeRows(ctx, path, header, d, min(d.row+rowsEach, rows), appendRow)
		}
		return err
	}}
}

// literal is a file that holds just this text.
func literal(stem, ext, text string) input {
	return input{stem: stem, ext: ext, write: func(_ context.Context, _ store, path string, _ int64) error {
		return os.WriteFile(path, []byte(text), 0o644)
	}}
}

// gzipped is source as one gzip member.
func gzipped(source input) input {
	return input{source.stem, source.ext + ".gz", "", source.rows, source.tables, func(ctx context.Context, s store, path string, rows int64) error {
		errWrite := source.write(ctx, s, path, rows)
		text, errRead := os.ReadFile(path)
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		encoder := gzip.NewWriter(file)
		_, err = encoder.Write(text)
		return errors.Join(errWrite, errRead, err, encoder.Close(), file.Close())
	}}
}
