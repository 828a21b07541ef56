package ingest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/edsrzf/mmap-go"
)

// A block is shared memory that holds one range of a stream.
type block struct {
	file  *os.File
	pages mmap.MMap
	size  int
}

func (b *block) text() []byte { return b.pages[:b.size] }

// fill reads until the block holds size bytes, or r fails or ends.
func (b *block) fill(r io.Reader, size int) (err error) {
	for b.size < size && err == nil {
		if b.size == len(b.pages) {
			if err := b.grow(size); err != nil {
				return fmt.Errorf("making room to read: %w", err)
			}
		}
		var n int
		if faults(b.pages, func() { n, err = r.Read(b.pages[b.size:min(size, len(b.pages))]) }, nil) {
			return errors.New("no space is left for temporary files")
		}
		b.size += n
	}
	return err
}

// grow makes room on the way to size. Pages cost nothing until they are touched,
// so the steps are large.
func (b *block) grow(size int) error {
	const minStep, maxStep = 1 << 20, 32 << 20
	room := len(b.pages) + max(len(b.pages), min(size+minStep, maxStep))
	if err := b.file.Truncate(int64(room)); err != nil {
		return err
	}
	pages, err := mmap.MapRegion(b.file, room, mmap.RDWR, 0, 0)
	if err != nil {
		return err
	}
	b.unmap()
	b.pages = pages
	return nil
}

func (b *block) unmap() {
	if b.pages != nil {
		_ = b.pages.Unmap() // fails only for an address that is not mapped
	}
}

func (b *block) free() {
	b.unmap()
	b.file.Close()
}

// A blockPool recycles blocks for as long as it has users, since touching a
// fresh page costs more than filling it.
type blockPool struct {
	mu    sync.Mutex
	idle  []*block
	users int
}

func (p *blockPool) join() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.users++
}

func (p *blockPool) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.users--; p.users == 0 {
		for _, b := range p.idle {
			b.free()
		}
		p.idle = nil
	}
}

func (p *blockPool) get() (*block, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		b := p.idle[last]
		p.idle, b.size = p.idle[:last], 0
		return b, nil
	}
	f, err := newSharedFile()
	if err != nil {
		return nil, err
	}
	return &block{file: f}, nil
}

func (p *blockPool) put(b *block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.users == 0 {
		b.free()
		return
	}
	p.idle = append(p.idle, b)
}
