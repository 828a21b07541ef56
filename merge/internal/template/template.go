// Package template is the second step of template(x). It turns the masked messages in
// the keys of a result into templates, and merges the groups that then share a key.
//
// A template depends only on the set of masked messages, so the order of rows, the number
// of workers and the cuts into saved results cannot change it. That set need not fit in
// memory: all the work on it is sorting.
package template

import (
	"cmp"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/merge/internal/partition"
)

// Regroup returns a snapshot in which every key that is a template(x) holds templates.
// It is valid until release is called, which must be done after an error too.
func Regroup(s *partition.Snapshot) (regrouped *partition.Snapshot, release func(), err error) {
	release = func() {}
	columns := s.Layout.Plan.Columns()
	for i, c := range columns {
		if c.Key && c.Func == blocks.TemplateFunc && err == nil {
			releaseEarlier := release
			s, release, err = regroupKey(s, i, blocks.CountKeys(columns))
			releaseEarlier()
		}
	}
	return s, release, err
}

// regroupKey makes two passes over the groups. The first lists their messages, and the
// second takes the templates from a list in the same order, so none has to be looked up.
func regroupKey(s *partition.Snapshot, key, keys int) (_ *partition.Snapshot, release func(), err error) {
	const shares = 4 // three sorts are alive at a time, and the cache
	memory := s.Budget.Sort / shares
	f, recent := newFolder(s.Budget.Space, memory), newCache(memory)
	err = s.EachKey(func(whole []byte) {
		recent.get(blocks.KeyCell(whole, key, keys), func(masked []byte) []byte {
			f.add(masked)
			return nil
		})
	})
	if err != nil {
		f.close()
		return nil, func() {}, err
	}
	templates, err := f.finish()
	if err != nil {
		return nil, func() {}, err
	}
	defer templates.Close()

	list, cells := templates.From(0), make([][]byte, keys)
	recent = newCache(memory) // it starts as the other did, and so misses the same messages
	s, release, err = s.Regroup(func(dst, whole []byte) ([]byte, bool) {
		blocks.SplitKey(cells, whole)
		cells[key] = recent.get(cells[key], func([]byte) []byte {
			list.Next()
			return appendShown(nil, list.Value)
		})
		return blocks.AppendKey(dst, cells), true
	})
	return s, release, cmp.Or(list.Err, err)
}

// A cache holds the templates of recent messages, as most are in many groups. What it
// keeps depends only on the messages that it was asked for.
type cache struct {
	templates  map[string][]byte
	size, most int64
}

func newCache(memory int64) *cache {
	const largest = 16 << 20
	return &cache{templates: map[string][]byte{}, most: min(memory, largest)}
}

func (c *cache) get(masked []byte, miss func(masked []byte) []byte) []byte {
	const overhead = 96 // bytes for each entry of the map
	template, ok := c.templates[string(masked)]
	if ok {
		return template
	}
	if c.size > c.most {
		clear(c.templates)
		c.size = 0
	}
	template = miss(masked)
	c.templates[string(masked)], c.size = template, c.size+int64(2*len(masked)+overhead)
	return template
}
