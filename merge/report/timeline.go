package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/rowfold/rowfold/merge/internal/chart"
)

const (
	maxLanes  = 257  // the parent and a large machine's workers
	maxBlocks = 2000 // of each outcome
	maxDeaths = 20   // listed in words
)

// An outcome is how a span went. Later ones are drawn on top.
type outcome int

const (
	done outcome = iota
	inParent
	retried
	died
)

// String returns the outcome's class in style.css and its category in a trace.
func (o outcome) String() string { return [...]string{"range", "parent", "retry", "death"}[o] }

func (s Span) outcome() outcome {
	switch {
	case s.Death != "":
		return died
	case s.Attempt > 1:
		return retried
	case s.Lane == Parent:
		return inParent
	}
	return done
}

func laneName(lane int) string {
	if lane == Parent {
		return "parent"
	}
	return "worker " + strconv.Itoa(lane)
}

// A block is one span, or several of one outcome that are too close to tell apart.
type block struct {
	Span
	spans int
}

func (b block) String() string {
	when := fmt.Sprintf("%v to %v", b.Start.Round(time.Microsecond), b.End.Round(time.Microsecond))
	if b.spans > 1 {
		return fmt.Sprintf("%s spans (%v), %s", chart.Grouped(b.spans), b.outcome(), when)
	}
	text := chart.Clip(b.Name, chart.MaxKeyLength) + ", " + when
	if b.PID != 0 {
		text += ", process " + strconv.Itoa(b.PID)
	}
	if b.Attempt > 1 {
		text += ", attempt " + strconv.Itoa(b.Attempt)
	}
	if b.Death != "" {
		text += ", died: " + chart.Clip(b.Death, chart.MaxKeyLength)
	}
	return text
}

// timeline draws a lane for each process.
func (p page) timeline(spans []Span) {
	if len(spans) == 0 {
		return
	}
	spans = slices.SortedStableFunc(slices.Values(spans), func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.outcome(), b.outcome()), cmp.Compare(a.Start, b.Start))
	})
	total := time.Microsecond
	byLane := map[int][]Span{}
	var counts [died + 1]int
	for _, s := range spans {
		s.Start = max(s.Start, 0)
		s.End = max(s.End, s.Start)
		total = max(total, s.End)
		byLane[s.Lane] = append(byLane[s.Lane], s)
		counts[s.outcome()]++
	}
	lanes := slices.Sorted(maps.Keys(byLane))
	lanes = lanes[:min(len(lanes), maxLanes)]

	// Spans are grouped only if their outcome has too many to draw, so a few deaths among many ranges stay apart.
	var slots [died + 1]time.Duration
	for o, count := range counts {
		if count > maxBlocks {
			slots[o] = total/time.Duration(maxBlocks/len(lanes)) + 1
		}
	}

	p.put(`<section id="timeline"><figure class="card"><figcaption>Timeline</figcaption><ul class="legend">`)
	// A span is one attempt, so its outcomes do not add up to the ranges and retries. Those are among the facts.
	for o, words := range [...]string{done: "first attempt", inParent: "merging and sorting", retried: "retry", died: "the worker died"} {
		if counts[o] > 0 {
			p.put(`<li class="?">?</li>`, outcome(o), words)
		}
	}
	p.put(`</ul><div class="rows">` + "\n")
	ticks := durationTicks(total)
	for _, lane := range lanes {
		p.put(`<span class="key">?</span><svg role="img" aria-label="?">`, laneName(lane), laneName(lane))
		p.gridLines(ticks)
		for _, b := range blocks(byLane[lane], slots) {
			p.block(b, scale{0, float64(total), true})
		}
		p.put("</svg>\n")
	}
	p.axis(ticks)
	p.put("</div></figure>\n")

	if slices.Max(counts[:]) > maxBlocks {
		p.note("Of ?, those close together are drawn as one block. <code>--trace</code> keeps each one.", chart.Counted(len(spans), "span"))
	}
	if more := len(byLane) - len(lanes); more > 0 {
		p.note("? left out. <code>--trace</code> keeps them all.", chart.Counted(more, "more lane"))
	}
	p.deaths(spans[len(spans)-counts[died]:])
	p.put("</section>\n")
}

// blocks unites the spans of an outcome that start in the same slot of time,
// if that outcome has slots. The spans are sorted by outcome, then start.
func blocks(spans []Span, slots [died + 1]time.Duration) []block {
	var blocks []block
	for _, s := range spans {
		if slot := slots[s.outcome()]; slot > 0 && len(blocks) > 0 {
			if last := &blocks[len(blocks)-1]; last.outcome() == s.outcome() && last.Start/slot == s.Start/slot {
				last.End, last.spans = max(last.End, s.End), last.spans+1
				continue
			}
		}
		blocks = append(blocks, block{s, 1})
	}
	return blocks
}

func (p page) block(b block, x scale) {
	const leastWidth = 0.15 // in percent: about a pixel
	start, end := x.at(float64(b.Start)), x.at(float64(b.End))
	width := max(end-start, leastWidth)
	p.put(`<g class="?"><title>?</title><rect x="?%" width="?%" y="15%" height="70%"/>`, b.outcome(), b, start, width)
	if end-start > 4*leastWidth { // There is room to show where it ends and the next begins.
		p.put(`<line x1="?%" x2="?%" y1="15%" y2="85%"/>`, end, end)
	}
	if b.outcome() == died {
		p.put(`<text x="?%" y="50%">×</text>`, end)
	}
	p.put("</g>\n")
}

func (p page) deaths(spans []Span) {
	for _, s := range spans[:min(len(spans), maxDeaths)] {
		p.put(`<p class="warning death">? died at ? on ?: ?</p>`+"\n",
			laneName(s.Lane), s.End.Round(time.Microsecond), chart.Clip(s.Name, chart.MaxKeyLength), chart.Clip(s.Death, maxMessageLength))
	}
	if more := len(spans) - maxDeaths; more > 0 {
		p.note("? not listed.", chart.Counted(more, "more death"))
	}
}
