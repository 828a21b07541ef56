package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

func gzipped(source input) input {
	return derived(source, source.stem, source.ext+".gz", func(out *bufio.Writer, in io.Reader) error {
		return compress(gzip.NewWriter(out), in)
	})
}

func zstdCompressed(source input) input {
	return derived(source, source.stem, source.ext+".zst", func(out *bufio.Writer, in io.Reader) error {
		encoder, err := zstd.NewWriter(out)
		if err != nil {
			return err
		}
		return compress(encoder, in)
	})
}

func compress(encoder io.WriteCloser, in io.Reader) error {
	_, err := io.Copy(encoder, in)
	return errors.Join(err, encoder.Close())
}

// zstdFrames is as pzstd writes it: frames that can be unpacked apart.
func zstdFrames(source input) input {
	return derived(source, source.stem+"-frames", source.ext+".zst", func(out *bufio.Writer, in io.Reader) error {
		encoder, err := zstd.NewWriter(nil)
		if err != nil {
			return err
		}
		return compressParts(out, in, 4<<20, func(part []byte) ([]byte, error) { return encoder.EncodeAll(part, nil), nil })
	})
}

// bgzipped is as bgzip writes it: small gzip members that state their length, and an empty one at the end.
func bgzipped(source input) input {
	return derived(source, source.stem+"-bgzf", source.ext+".gz", func(out *bufio.Writer, in io.Reader) error {
		const lengthAt = 16
		var block bytes.Buffer
		encoder := gzip.NewWriter(nil)
		return compressParts(out, in, 0xff00, func(part []byte) ([]byte, error) {
			block.Reset()
			encoder.Reset(&block)
			encoder.Extra = []byte("BC\x02\x00\x00\x00")
			if err := compress(encoder, bytes.NewReader(part)); err != nil {
				return nil, err
			}
			binary.LittleEndian.PutUint16(block.Bytes()[lengthAt:], uint16(block.Len()-1))
			return block.Bytes(), nil
		})
	})
}

// compressParts packs each part of the input by itself, and then an empty part.
func compressParts(out io.Writer, in io.Reader, size int, pack func(part []byte) ([]byte, error)) error {
	part := make([]byte, size)
	for {
		n, err := io.ReadFull(in, part)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		packed, err := pack(part[:n])
		if err != nil {
			return err
		}
		if _, err := out.Write(packed); err != nil || n == 0 {
			return err
		}
	}
}

// inflate unpacks a gzip file with the library that rowfold uses, and does nothing else.
func inflate(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := gzip.NewReader(bufio.NewReaderSize(file, 128<<10))
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, text)
	return err
}
