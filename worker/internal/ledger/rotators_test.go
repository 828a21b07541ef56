package ledger

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A host is a program that writes numbered lines, and the rotator of its log.
type host struct {
	*setup
	disk *fakeDisk
	dir  string
	log  string // the name to follow
	file *fakeFile

	tag      string // in each line
	lines    int
	written  []string
	unsent   []byte   // the rest of a half-written record
	paused   bool     // a write now would be lost by the rotator itself
	steps    []func() // the rest of a rotation
	rotated  []string // newest first, with no suffix of compression
	turns    int
	mirrored *fakeFile // the original of a log that rsync copies
}

// A setup is one way to write, rotate and name a log.
type setup struct {
	rotator  string
	compress string // "", "now" or "later"
	keepTime bool   // the compressor keeps a file's time
	draft    string // the suffix that it writes under
	keep     int    // generations, or zero for all
	header   bool
	parts    bool // some records have two lines
	unended  bool // a file may end with no newline
	twins    bool // all hosts write the same lines
	inputs   string
	padding  int
}

const header = "# fields\n"

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func newSetup(r *rand.Rand) *setup {
	s := &setup{
		rotator:  pick(r, "create", "copytruncate", "dateext", "olddir", "lumberjack", "log4j", "svlogd", "link", "kubelet", "rsync"),
		compress: pick(r, "", "", "now", "later"), keepTime: true, draft: pick(r, "", "", ".tmp"),
		keep: pick(r, 0, 0, 0, 2), header: r.IntN(4) == 0, parts: r.IntN(4) == 0, unended: r.IntN(4) == 0, twins: r.IntN(4) == 0,
		inputs: pick(r, "name", "name", "directory", "pattern"), padding: pick(r, 0, 0, 40, 40, 400),
	}
	if r.IntN(300) == 0 {
		s.padding = 20_000
	}
	if s.rotator == "dateext" || s.rotator == "kubelet" || s.rotator == "lumberjack" || s.rotator == "log4j" { // logrotate does keep it
		s.keepTime = r.IntN(2) == 0
	}
	switch s.rotator {
	case "lumberjack":
		if s.compress == "now" && s.draft != "" {
			s.rotator, s.draft = "logback", ""
		}
	case "svlogd":
		if s.compress == "later" {
			s.compress = ""
		}
	case "link":
		s.inputs = "name"
	case "kubelet":
		s.inputs = "directory"
	case "rsync":
		s.header, s.unended = false, false
	}
	return s
}

func newHost(s *setup, disk *fakeDisk, number int) *host {
	h := &host{setup: s, disk: disk, dir: fmt.Sprint("/w", number), tag: fmt.Sprint("h", number)}
	if h.log = h.dir + "/app.log"; s.twins {
		h.tag = "h"
	}
	switch s.rotator {
	case "svlogd":
		h.log = h.dir + "/current"
	case "link":
		h.log = h.dir + "/cur"
		disk.links[h.log] = h.home()
	case "kubelet":
		h.log = h.dir + "/containers/app.log"
		disk.links[h.log] = h.home()
	case "rsync":
		h.mirrored = new(fakeFile)
	}
	h.open()
	return h
}

// home is the path that the program writes to.
func (h *host) home() string {
	switch h.rotator {
	case "link":
		return fmt.Sprintf("%s/app-%02d.log", h.dir, h.turns)
	case "kubelet":
		return h.dir + "/pod/0.log"
	}
	return h.log
}

func (h *host) patterns() []string {
	switch {
	case h.rotator == "kubelet":
		return []string{h.dir + "/containers/*"}
	case h.inputs == "directory":
		return []string{h.dir + "/*", h.dir + "/*/*"}
	case h.inputs == "pattern" && h.rotator != "svlogd":
		return []string{h.dir + "/*.log"}
	}
	return []string{h.log}
}

func (h *host) open() {
	if h.file = h.disk.files[h.home()]; h.file == nil {
		h.file = h.disk.create(h.home())
	}
	if h.mirrored != nil {
		h.file = h.mirrored
	}
	if h.header {
		h.disk.write(h.file, []byte(header))
	}
}

// write adds some records, and may stop within the last.
func (h *host) write(r *rand.Rand) {
	if h.paused {
		return
	}
	for range pick(r, 1, 1, 2, 5, 12) {
		h.lines++
		record := fmt.Sprintf("%s n=%d %s;", h.tag, h.lines, strings.Repeat("x", h.padding))
		if h.parts && h.lines%3 == 0 {
			record = fmt.Sprintf("%s n=%d \\\nend of %d;", h.tag, h.lines, h.lines)
		}
		h.written, h.unsent = append(h.written, record), append(append(h.unsent, record...), '\n')
	}
	if r.IntN(3) > 0 {
		h.send(len(h.unsent))
	} else {
		h.send(len(h.unsent) - 1 - r.IntN(len(h.written[len(h.written)-1])))
	}
}

func (h *host) send(n int) {
	h.disk.write(h.file, h.unsent[:n])
	h.unsent = h.unsent[n:]
}

// reopen has the program finish its line, and go on in a new file.
func (h *host) reopen(r *rand.Rand) {
	end := len(h.unsent)
	if part := slices.Index(h.unsent, '\n') + 1; part < end && !h.header && r.IntN(2) == 0 {
		end = part // the record's other line goes to the new file
	} else if h.unended && end > 0 {
		h.unsent, end = h.unsent[:end-1], end-1
	}
	h.send(end)
	h.open()
}

func (h *host) then(step func()) { h.steps = append(h.steps, step) }

func (h *host) step() {
	if len(h.steps) > 0 {
		step := h.steps[0]
		h.steps = h.steps[1:]
		step()
	}
}

// copyFile makes a copy in three steps.
func (h *host) copyFile(r *rand.Rand, from func() *fakeFile, to string, packed bool) {
	var made *fakeFile
	h.then(func() {
		made = h.disk.create(to)
		made.packed, made.cutShort = packed, packed
	})
	h.then(func() { h.disk.write(made, from().text[:r.IntN(len(from().text)+1)]) })
	h.then(func() {
		h.disk.write(made, from().text[len(made.text):])
		if made.cutShort = false; packed && h.keepTime {
			made.modified = from().modified
		}
	})
}

// rotate plans a rotation, to be done a step at a time.
func (h *host) rotate(r *rand.Rand) {
	if len(h.steps) > 0 {
		return
	}
	d, home, name := h.disk, h.home(), ""
	switch turn := h.turns + 1; h.rotator {
	case "rsync":
		draft := h.dir + "/.app.log.x"
		h.copyFile(r, func() *fakeFile { return h.mirrored }, draft, false)
		h.then(func() { d.rename(draft, home) })
		return
	case "create", "copytruncate", "olddir":
		name = home + ".1"
		if h.rotator == "olddir" {
			name = h.dir + "/old/app.log.1"
		}
		for i, old := range slices.Backward(h.rotated) {
			shifted := fmt.Sprint(strings.TrimSuffix(name, "1"), i+2)
			h.rotated[i] = shifted
			h.then(func() { d.rename(old, shifted); d.rename(old+".gz", shifted+".gz") })
		}
	case "dateext":
		name = fmt.Sprintf("%s-202603%02d", home, turn)
	case "kubelet":
		name = fmt.Sprintf("%s.20260301-08%02d00", home, turn)
	case "lumberjack":
		name = fmt.Sprintf("%s/app-2026-03-01T08-%02d-00.000.log", h.dir, turn)
	case "log4j":
		name = fmt.Sprintf("%s/2026-%02d/app-2026-%02[2]d-01-%d.log", h.dir, 1+turn/3, turn)
	case "logback":
		name = fmt.Sprintf("%s/app.2026-03-%02d.%d.log", h.dir, 1+turn/4, 8+turn%4)
	case "svlogd":
		name = fmt.Sprintf("%s/@4000000065e1a%03x00000000.s", h.dir, turn*7)
	case "link":
		name = home
	}
	h.rotated = slices.Insert(h.rotated, 0, name)
	staged := name // the name that it waits to be compressed under
	if h.rotator == "logback" {
		staged = fmt.Sprint(name, d.now, ".tmp")
	} else if h.rotator == "svlogd" && h.compress != "" {
		staged = strings.TrimSuffix(name, "s") + "u"
	}

	switch h.rotator {
	case "copytruncate":
		h.then(func() { h.paused = true })
		h.copyFile(r, func() *fakeFile { return h.file }, name, false)
		h.then(func() {
			h.file.text, h.paused = nil, false
			d.touch(h.file)
		})
	case "link":
		h.then(func() { h.turns++; h.reopen(r) })
		h.then(func() { d.links[h.log] = h.home() })
	default:
		h.then(func() { d.rename(home, staged) })
		if r.IntN(2) == 0 {
			h.then(func() { d.create(home) })
		}
		h.then(func() { h.reopen(r) })
	}
	if h.rotator != "link" {
		h.turns++
	}
	if age := slices.Index([]string{"now", "later"}, h.compress); age >= 0 && age < len(h.rotated) {
		plain := h.rotated[age]
		packed, draft := plain+".gz", plain+".gz"+h.draft
		if h.rotator == "svlogd" {
			packed, draft = name, strings.TrimSuffix(name, "s")+"t"
		}
		if staged != name {
			plain = staged
		}
		h.copyFile(r, func() *fakeFile { return d.files[plain] }, draft, true)
		if draft != packed {
			h.then(func() { d.rename(draft, packed) })
		}
		h.then(func() { d.remove(plain) })
	}
	if h.keep > 0 && len(h.rotated) > h.keep {
		oldest := h.rotated[h.keep]
		h.rotated = h.rotated[:h.keep]
		h.then(func() { d.remove(oldest); d.remove(oldest + ".gz") })
	}
}

// finish ends any rotation and any record.
func (h *host) finish(r *rand.Rand) {
	drain := func() {
		for len(h.steps) > 0 {
			h.step()
		}
	}
	drain()
	if h.send(len(h.unsent)); h.mirrored != nil {
		h.rotate(r)
		drain()
	}
}
