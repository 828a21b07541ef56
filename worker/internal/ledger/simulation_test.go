package ledger

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
)

var (
	histories = flag.Int("histories", 5000, "how many histories to simulate")
	firstSeed = flag.Int("seed", 0, "that of the first history")
)

// Programs write numbered lines, every kind of rotator moves their files a step at a time, and
// runs start and are killed at any moment, even while a step is taken. In the end each line
// must have been counted once, in order and with no warning. If files expired, none may have
// been counted twice or made of two, and any that is missing must have been warned of.
func TestSimulation(t *testing.T) {
	failures := 0
	for seed := *firstSeed; seed < *firstSeed+*histories && failures < 8; seed++ {
		h := newHistory(uint64(seed))
		if *histories == 1 {
			h.logf = t.Logf
		}
		if err := h.play(); err != nil {
			failures++
			t.Errorf("-seed %d -histories 1: %+v: %v", seed, *h.setup, err)
		}
	}
}

// Each of these histories once showed a fault that is too rare for the default number of them.
func TestRareHistories(t *testing.T) {
	for _, seed := range []uint64{
		505131, 512095, 543637, 584609, 587841, 501599, 505600, 725144, 702763, 780595, 986690,
		919606, 791490, 12212, 9295, 2005529, 2020383, 2062393, 3013311, 6028994,
		916, 961, 1753, 3063, 3672, 9834, 27838, 32234, 39718, 41334, 46451, 66894, 75244, 170366, 181654, 238438,
		7000899, 7012452, 7024663, 7058807, 7072075, 7172571, 7356116, 7358739, 7450366, 7452607, 7489622,
		7508449, 7583176, 7585961, 7619708, 7628719, 7707470, 7736419, 7913999, 7939002, 7984416, 8032022, 7971606,
		8219332, 8228585, 8440423, 8548051, 8631697, 8589830, 8880737, 8700338, 8256874, 8748904, 8925241,
		9033651, 9055035, 9088564, 9542766, 9632268,
	} {
		if err := newHistory(seed).play(); err != nil {
			t.Errorf("-seed %d -histories 1: %v", seed, err)
		}
	}
}

// A checkpoint is a state as it is saved.
type checkpoint struct {
	origin   saved.Origin
	rows     []row
	warnings []string
}

type row struct{ host, text string }

type history struct {
	*setup
	random *rand.Rand
	disk   *fakeDisk
	hosts  []*host
	inputs []string
	logf   func(string, ...any)

	saved   checkpoint
	counted checkpoint // by the run that is going on
	ledger  *Ledger    // of that run, or nil
	// sawBlank says that a log had no row when it was looked at. Nothing then shows whether its oldest generation is missing.
	sawBlank bool
	races    int // how many events came during a run

	calm bool // nothing is killed, and nothing happens during a run
}

func newHistory(seed uint64) *history {
	r := rand.New(rand.NewPCG(seed, 23))
	h := &history{setup: newSetup(r), random: r, disk: newFakeDisk()}
	h.disk.noBirths = r.IntN(5) == 0
	for number := range 1 + r.IntN(2) {
		host := newHost(h.setup, h.disk, number)
		h.hosts, h.inputs = append(h.hosts, host), append(h.inputs, host.patterns()...)
	}
	return h
}

func (h *history) play() error {
	r := h.random
	if r.IntN(3) > 0 {
		h.hosts[0].write(r)
	}
	h.calm = true
	if err := h.run(); err != nil {
		return err
	}
	h.calm = false
	if r.IntN(2) == 0 {
		h.disk.meanwhile = func() {
			if !h.calm && h.races < 100 && r.IntN(12) == 0 {
				h.races++
				h.happen()
			}
		}
	}
	for often, events := pick(r, 3, 8, 25), 10+r.IntN(70); events > 0; events-- {
		if r.IntN(often) > 0 {
			h.happen()
		} else if err := h.run(); err != nil {
			return err
		}
	}
	h.calm = true
	for _, host := range h.hosts {
		host.finish(r)
	}
	if err := errors.Join(h.run(), h.run()); err != nil {
		return err
	}
	likely, _ := h.ledger.Unfinished(h.disk.now + int64(Quiet))
	for _, e := range likely {
		_ = h.CountRecord(e, e.Record())
	}
	return h.judge()
}

func (h *history) happen() {
	switch host := pick(h.random, h.hosts...); h.random.IntN(8) {
	case 0, 1:
		host.write(h.random)
	case 2, 3:
		host.rotate(h.random)
	case 4:
		for len(host.steps) > 0 {
			host.step()
		}
	default:
		host.step()
	}
}

var errKilled = errors.New("killed")

// run sweeps once, either as a new process or as one that follows and has kept its files open.
func (h *history) run() (err error) {
	if h.ledger == nil || h.random.IntN(2) == 0 {
		h.disk.held, h.counted = nil, h.saved
		if h.ledger, err = New(h.saved.origin, func(name string) string { return name }); err != nil {
			return err
		}
	}
	next, news, err := h.ledger.Settle(func() (Listing, Disk, error) { return h.disk.list(h.inputs), h.disk, nil })
	if err == nil {
		h.ledger, h.counted.warnings = next, append(slices.Clip(h.counted.warnings), news.Warnings...)
		h.trace("listed")
		err = h.ledger.Read(h.disk, h)
	}
	if err == nil {
		err = h.maybeDie()
		h.save()
	}
	h.trace(fmt.Sprint("read: ", err, h.counted.warnings))
	switch {
	case errors.Is(err, errKilled):
		h.ledger = nil
	case err == nil || errors.Is(err, fault.ErrChanged):
		held, reads := map[identity.ID]*fakeFile{}, h.ledger.Reads()
		for _, f := range slices.AppendSeq(slices.Collect(maps.Values(h.disk.held)), maps.Values(h.disk.files)) {
			if reads[f.id] != nil {
				held[f.id] = f
			}
		}
		h.disk.held = held
	default:
		return err
	}
	return nil
}

func (h *history) trace(event string) {
	if h.logf == nil {
		return
	}
	text := fmt.Appendf(nil, "%s, %d rows", event, len(h.counted.rows))
	for _, path := range slices.Sorted(maps.Keys(h.disk.files)) {
		f := h.disk.files[path]
		text = fmt.Appendf(text, "\nfile %s #%d %d bytes at %d %.14q", path, f.id.Inode, len(f.text), f.modified/h.disk.tick%1000, f.text)
	}
	for _, e := range h.ledger.entries {
		text = fmt.Appendf(text, "\n  %s %q %d: %s #%d %d+%d of %d, unread %t, cut %t, gone %t, %.20q",
			e.Log, e.Role, e.Generation, e.Path, e.Counted.Inode, e.Counted.Length, e.Spent, e.Text().Length, e.Unread, e.Cut, e.Gone != 0, e.Tail)
	}
	h.logf("%s", text)
}

func (h *history) save() {
	for _, host := range h.hosts {
		h.sawBlank = h.sawBlank || !slices.ContainsFunc(h.ledger.entries, func(e *Entry) bool {
			return e.Log == host.log && e.Role == saved.Current && e.Counted.HasRows() && e.Counted.Length > e.Joined
		})
	}
	h.saved = checkpoint{h.ledger.Origin(), slices.Clip(h.counted.rows), slices.Clip(h.counted.warnings)}
}

func (h *history) maybeDie() error {
	if h.random.IntN(4) == 0 {
		h.save()
	}
	if !h.calm && h.random.IntN(10) == 0 {
		return errKilled
	}
	return nil
}

// wholeRecords returns how much of a text is whole records. A line that ends with a backslash goes on.
func wholeRecords(text []byte) int {
	end := bytes.LastIndexByte(text, '\n') + 1
	for bytes.HasSuffix(text[:end], []byte("\\\n")) {
		end = bytes.LastIndexByte(text[:end-1], '\n') + 1
	}
	return end
}

func (h *history) Count(entries []*Entry) error {
	for _, e := range entries {
		if err := h.maybeDie(); err != nil {
			return err
		}
		f, text, err := h.disk.open(e.File)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			e.Deferred = true
			continue
		}
		if known := e.Text(); err != nil || int64(len(text)) < known.Length || !fingerprint(text[:known.Length]).Equal(known) {
			return fault.ErrChanged
		}
		record, from := e.Counted, min(int(e.Offset()), len(text))
		if bytes.HasPrefix(text, []byte(header)) {
			record.Start, from = int64(len(header)), max(from, len(header))
		}
		end := len(text)
		if !e.Finished {
			end = from + wholeRecords(text[from:])
		}
		_ = h.CountRecord(e, text[from:end])
		record.Fingerprint, record.Modified = fingerprint(text[:end]), f.modified
		e.Advance(record, text[end:])
		e.Size, e.Unread = describe("", f).Size, false
	}
	return nil
}

func (h *history) CountRecord(e *Entry, text []byte) error {
	for record := range strings.SplitAfterSeq(string(text), ";\n") {
		if record = strings.TrimSuffix(record, "\n"); record != "" {
			h.counted.rows = append(h.counted.rows, row{e.Log[:len("/w0")], record})
		}
	}
	return nil
}

func (h *history) Rest(e *Entry, text, next []byte) (int, bool) {
	if !e.Cut && text[len(text)-1] != '\n' {
		return 0, true
	}
	end := bytes.Index(slices.Concat(text, next), []byte(";\n"))
	return end + 2 - len(text), end >= 0
}

func (h *history) Warn(message string) { h.counted.warnings = append(h.counted.warnings, message) }

func (h *history) judge() error {
	warnings, expired := h.counted.warnings, false
	for _, host := range h.hosts {
		expired = expired || h.keep > 0 && host.turns > h.keep
	}
	for _, host := range h.hosts {
		var got []string
		for _, row := range h.counted.rows {
			if row.host == host.dir {
				got = append(got, row.text)
			}
		}
		if slices.Equal(got, host.written) {
			continue
		}
		if !expired || len(warnings) == 0 {
			same := 0
			for same < min(len(got), len(host.written)) && got[same] == host.written[same] {
				same++
			}
			return fmt.Errorf("%s: of %d lines, %d were counted, with warnings %q; after %d come %.12q", host.dir, len(host.written), len(got), warnings, same, got[same:])
		}
		for _, text := range got {
			if !slices.ContainsFunc(host.written, func(record string) bool { return strings.Contains(record, strings.TrimSpace(text)) }) {
				return fmt.Errorf("%q was never written", text)
			}
		}
		slices.Sort(got)
		for i := 1; i < len(got); i++ {
			if got[i] == got[i-1] && slices.Contains(host.written, got[i]) {
				return fmt.Errorf("%.20q is counted twice", got[i])
			}
		}
	}
	// Nothing shows whether a log that was blank has had a generation that is missing.
	sure := slices.DeleteFunc(slices.Clone(warnings), func(w string) bool {
		return h.sawBlank && strings.Contains(w, "had no rows when")
	})
	if len(sure) > 0 && !expired && h.rotator != "rsync" { // an empty file that is replaced may have been rotated away
		return fmt.Errorf("no line can have been lost, but: %q", warnings)
	}
	return nil
}
