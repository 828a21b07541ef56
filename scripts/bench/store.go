package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// minRows is the size below which -scale does not shrink an input.
const minRows = 1000

// An input is a recipe for a data file, or for a directory of them.
type input struct {
	name   string // compressed if it ends in .gz
	rows   int64
	tables spellings // how each peer reads it

	header    string
	appendRow func([]byte, *draw) []byte
	rowsEach  int64 // if set, it is a directory of files this long

	keys     int    // if set, rowfold gen writes it
	stations string // the name instead, and the file of its keys, under -stations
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

func (s store) rows(in input) int64 {
	return max(min(minRows, in.rows), int64(float64(in.rows)*s.scale))
}

// name is the input's name in the store, which says how many rows it has.
func (s store) name(in input) string {
	if s.stations != "" {
		in.name = cmp.Or(in.stations, in.name)
	}
	stem, _, _ := strings.Cut(in.name, ".")
	return fmt.Sprintf("%s-%d%s", stem, s.rows(in), in.name[len(stem):])
}

// prepare generates an input if it is missing, whole or not at all. It then reads it into
// the page cache, flushes it so that no write-back competes with a timed run, and returns its size.
func (s store) prepare(in input) (total int64, err error) {
	path := filepath.Join(s.dir, s.name(in))
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		log.Printf("generating %s", path)
		if err := s.generate(in, path+".draft"); err != nil {
			return 0, err
		}
		if err := os.Rename(path+".draft", path); err != nil {
			return 0, err
		}
	}
	err = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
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

func (s store) generate(in input, path string) error {
	d := &draw{Rand: rand.New(rand.NewPCG(1, 2)), rows: s.rows(in)}
	switch {
	case in.keys > 0:
		gen := exec.Command(s.rowfold, "gen", path, "--seed", "1", "--rows", strconv.FormatInt(d.rows, 10), "--keys", strconv.Itoa(in.keys))
		if s.stations != "" && in.stations != "" {
			gen.Args = append(gen.Args, "--stations", filepath.Join(s.stations, in.stations))
		}
		gen.Stderr = os.Stderr
		return gen.Run()
	case in.rowsEach > 0:
		err := os.MkdirAll(path, 0o755)
		for d.row < d.rows && err == nil {
			err = in.write(filepath.Join(path, fmt.Sprintf("%05d.csv", d.row/in.rowsEach)), d, min(d.row+in.rowsEach, d.rows))
		}
		return err
	}
	return in.write(path, d, d.rows)
}

// write writes a file of the header, and then rows until d reaches end.
func (in input) write(path string, d *draw, end int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var sink io.WriteCloser = file
	if strings.HasSuffix(in.name, ".gz") {
		sink = gzip.NewWriter(file)
	}
	out := bufio.NewWriterSize(sink, 1<<16)
	_, err = out.WriteString(in.header)
	for ; d.row < end && err == nil; d.row++ {
		_, err = out.Write(append(in.appendRow(out.AvailableBuffer(), d), '\n'))
	}
	return errors.Join(out.Flush(), sink.Close())
}
