package pool

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"reflect"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestFrameIsWholeOrRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := frame{
			kind:    frameKind(rapid.Uint32().Draw(t, "kind")),
			attempt: rapid.IntRange(0, 1<<30).Draw(t, "attempt"),
			payload: bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 1, 20).Draw(t, "unit"), rapid.IntRange(1, 3000).Draw(t, "copies")),
		}
		wire := encode(want)
		r := newFrameReader(iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(bytes.Repeat(wire, 2)))))
		for range 2 {
			if got, err := r.read(nil); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("the frame changed: %v", err)
			}
		}
		if _, err := r.read(nil); !errors.Is(err, io.EOF) {
			t.Fatalf("at the end: %v", err)
		}

		at := rapid.IntRange(0, len(wire)-1).Draw(t, "at")
		if _, err := newFrameReader(bytes.NewReader(wire[:max(at, 1)])).read(nil); !errors.Is(err, errTruncated) {
			t.Fatalf("cut short: %v", err)
		}
		wire[at] ^= rapid.ByteMin(1).Draw(t, "damage")
		if _, err := newFrameReader(bytes.NewReader(wire)).read(nil); !errors.Is(err, ErrCorrupt) {
			t.Fatalf("damaged: %v", err)
		}
	})
}

func TestOverlongFrameIsRefusedUnread(t *testing.T) {
	wire := encode(frame{kind: frameReply})
	binary.LittleEndian.PutUint32(wire[8:], maxPayload+1)
	binary.LittleEndian.PutUint32(wire[16:], crc32.ChecksumIEEE(wire[:16]))
	if _, err := newFrameReader(bytes.NewReader(wire)).read(nil); !errors.Is(err, ErrCorrupt) || errors.Is(err, errTruncated) {
		t.Fatal(err)
	}
}

// FuzzFrameReader checks that the reader accepts only what the writer would have written.
func FuzzFrameReader(f *testing.F) {
	f.Add(encode(frame{frameHello, 0, []byte(protocolVersion)}), false)
	f.Add(append(encode(frame{kind: frameProgress}), encode(frame{frameReply, 2, []byte("reply")})...), true)
	f.Fuzz(func(t *testing.T, wire []byte, mendHeader bool) {
		if mendHeader && len(wire) >= headerSize { // or few inputs would get past it
			wire = bytes.Clone(wire)
			binary.LittleEndian.PutUint32(wire[16:], crc32.ChecksumIEEE(wire[:16]))
		}
		r := newFrameReader(bytes.NewReader(wire))
		r.limit = 1 << 16
		for {
			got, err := r.read(nil)
			if err != nil {
				if errors.Is(err, io.EOF) != (len(wire) == 0) || errors.Is(err, ErrCorrupt) != (len(wire) > 0) {
					t.Fatalf("%v with %d bytes left", err, len(wire))
				}
				return
			}
			var ok bool
			if wire, ok = bytes.CutPrefix(wire, encode(got)); !ok {
				t.Fatalf("invented %+v", got)
			}
		}
	})
}
