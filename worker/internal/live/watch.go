package live

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// leastGap lets lines gather between sweeps, each of which starts workers.
	leastGap = 100 * time.Millisecond

	// pollGap is the least time between sweeps that no event asked for. They find the
	// changes that bring none, as on a network mount or in a file that was moved away.
	pollGap = 500 * time.Millisecond

	// mostGap is the most, unless listing the files is very slow.
	mostGap = 30 * time.Second
)

// A watcher tells when the inputs are worth another sweep.
type watcher struct {
	events *fsnotify.Watcher // nil if the system allows no more, which leaves polling
	woken  chan struct{}

	pending        bool // there is news
	earliest, poll time.Time
	listing        time.Duration // how long the last one took
}

func newWatcher() *watcher {
	w := &watcher{woken: make(chan struct{}, 1)}
	if events, err := fsnotify.NewWatcher(); err == nil {
		w.events = events
		go w.listen()
	}
	return w
}

func (w *watcher) listen() {
	for open := true; open; {
		var event fsnotify.Event
		select {
		case event, open = <-w.events.Events:
		case _, open = <-w.events.Errors: // events were dropped
		}
		if event.Name == "" || !strings.HasPrefix(filepath.Base(event.Name), ".") {
			w.wake()
			time.Sleep(leastGap / 10) // the system joins the events of a busy log meanwhile
		}
	}
}

// wake may be called from any goroutine.
func (w *watcher) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

// watch asks for the events of the files in some directories, and in no others.
func (w *watcher) watch(dirs map[string]bool) {
	if w.events == nil {
		return
	}
	for _, dir := range w.events.WatchList() {
		if !dirs[dir] {
			_ = w.events.Remove(dir) // it may have gone meanwhile
		}
		delete(dirs, dir)
	}
	for dir := range dirs {
		_ = w.events.Add(dir) // polling makes up for a refusal
	}
}

// swept schedules the next sweep after one that began at start. The longer it took
// to list the files the rarer sweeps are, so that thousands cost little while idle.
func (w *watcher) swept(start time.Time, listing time.Duration, behind bool) {
	listing, w.listing = min(listing, w.listing), listing // one slow listing is chance
	w.pending, w.earliest, w.poll = behind, start.Add(max(leastGap, 5*listing)), start.Add(max(pollGap, min(500*listing, mostGap), 20*listing))
	if behind {
		w.earliest = start
	}
}

func (w *watcher) next() time.Time {
	if w.pending {
		return w.earliest
	}
	return w.poll
}

func (w *watcher) due() bool { return !time.Now().Before(w.next()) }

// wait returns when a sweep is due, or the timeout has passed, or ctx has ended.
func (w *watcher) wait(ctx context.Context, timeout time.Duration) {
	deadline := time.After(timeout)
	for {
		woken := w.woken
		if w.pending {
			woken = nil
		}
		select {
		case <-woken:
			w.pending = true
			continue
		case <-time.After(time.Until(w.next())):
		case <-deadline:
		case <-ctx.Done():
		}
		return
	}
}

func (w *watcher) close() {
	if w.events != nil {
		_ = w.events.Close() // nothing depends on it any more
	}
}
