package report

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rowfold/rowfold/merge/internal/chart"
)

// Charts place things in percentages, so they stretch to any screen while
// their text keeps its size.

// A tick is a labelled place on an axis.
type tick struct {
	at    float64 // in percent
	label string
}

// maxTicks is as many labels as fit across a phone.
const maxTicks = 6

// A scale maps the numbers that it has seen onto 0 to 100.
type scale struct {
	low, high float64
	seen      bool
}

// fromZero returns a scale that includes zero, as a bar's must.
func fromZero() scale { return scale{seen: true} }

func (s *scale) include(value float64) {
	switch {
	case math.IsNaN(value):
	case s.seen:
		s.low, s.high = min(s.low, value), max(s.high, value)
	default:
		*s = scale{value, value, true}
	}
}

// at divides before it subtracts, so that no finite value overflows.
func (s scale) at(value float64) float64 {
	if s.low == s.high {
		return 0
	}
	unit := max(-s.low, s.high)
	return 100 * (value/unit - s.low/unit) / (s.high/unit - s.low/unit)
}

// step returns the least of 1, 2 or 5 times a power of ten that gives few
// enough ticks, and that power. It returns 0 where floats are too coarse.
func (s scale) step() (step float64, power int) {
	least := s.high/(maxTicks-1) - s.low/(maxTicks-1)
	if least < 1e-300 || least < max(-s.low, s.high)*1e-14 {
		return 0, 0
	}
	power = int(math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if step = factor * math.Pow10(power); step >= least {
			return step, power
		}
	}
	return math.Pow10(power + 1), power + 1
}

// rounded widens the scale to end on ticks.
func (s scale) rounded() scale {
	if step, _ := s.step(); step > 0 {
		s.low = max(min(s.low, math.Floor(s.low/step)*step), -math.MaxFloat64)
		s.high = min(max(s.high, math.Ceil(s.high/step)*step), math.MaxFloat64)
	}
	return s
}

// roundedWithTicks returns a scale that ends on ticks, and those ticks.
func (s scale) roundedWithTicks() (scale, []tick) {
	wide := s.rounded()
	values, power := s.roundValues(wide)
	ticks := make([]tick, len(values))
	for i, value := range values {
		ticks[i] = tick{wide.at(value), tickLabel(value, max(-wide.low, wide.high), power)}
	}
	return wide, ticks
}

// roundValues returns the multiples of the step that lie within bounds, and the step's power of ten.
func (s scale) roundValues(bounds scale) (values []float64, power int) {
	step, power := s.step()
	if step == 0 {
		return []float64{s.low}, math.MinInt
	}
	const slack = 1e-9 // for a bound that is a multiple, but for rounding
	for n := math.Ceil(bounds.low/step - slack); n <= bounds.high/step+slack; n++ {
		values = append(values, n*step)
	}
	return values, power
}

// tickLabel words a multiple of 10^power in the unit that suits the axis's largest value.
func tickLabel(value, largest float64, power int) string {
	if value == 0 {
		return "0"
	}
	if largest >= 1e15 || largest < 1e-4 || power == math.MinInt {
		return strconv.FormatFloat(value, 'g', 15, 64)
	}
	thousands := 0
	if largest >= 1e4 {
		thousands = max(min(int(math.Log10(largest)), power+2)/3, 0)
	}
	text := strconv.FormatFloat(value/math.Pow10(3*thousands), 'f', max(0, 3*thousands-power), 64)
	return text + [...]string{"", "k", "M", "B", "T"}[thousands]
}

// durationTicks returns the ticks of an axis from zero to total.
func durationTicks(total time.Duration) []tick {
	s := scale{0, float64(total), true}
	values, _ := s.roundValues(s)
	ticks := make([]tick, len(values))
	for i, value := range values {
		ticks[i] = tick{s.at(value), time.Duration(math.Round(value)).String()}
	}
	return ticks
}

// timeTicks returns round times on the calendar and clock of first's zone.
func timeTicks(first, last time.Time) []tick {
	const minute, hour, day, month = 60, 3600, 86400, 31 * 86400
	span := chart.Seconds(last, first)
	stepOf := func(unit int, steps ...int) int {
		for _, step := range steps {
			if span < float64(step)*float64(unit)*(maxTicks-1) {
				return step
			}
		}
		return 0
	}

	y, m, d := first.Date()
	zone, layout := first.Location(), "Jan 2"
	var nth func(n int) time.Time
	clockStep := cmp.Or(stepOf(1, 1, 2, 5, 10, 15, 30), minute*stepOf(minute, 1, 2, 5, 10, 15, 30), hour*stepOf(hour, 1, 2, 3, 6, 12))
	dayStep, monthStep := stepOf(day, 1, 2, 3, 7, 14), stepOf(month, 1, 2, 3, 6)
	switch {
	case clockStep > 0:
		start := (first.Hour()*hour + first.Minute()*minute + first.Second()) / clockStep
		nth = func(n int) time.Time { return time.Date(y, m, d, 0, 0, (start+n)*clockStep, 0, zone) }
		layout = "15:04"
		if clockStep < minute {
			layout = time.TimeOnly
		}
	case dayStep > 0:
		nth = func(n int) time.Time { return time.Date(y, m, d+n*dayStep, 0, 0, 0, 0, zone) }
	case monthStep > 0:
		nth = func(n int) time.Time { return time.Date(y, time.Month(1+n*monthStep), 1, 0, 0, 0, 0, zone) }
		layout = "Jan 2006"
	default:
		years, _ := scale{0, span / (365 * day), true}.step()
		step := max(1, int(years))
		nth = func(n int) time.Time { return time.Date((y/step+n)*step, 1, 1, 0, 0, 0, 0, zone) }
		layout = "2006"
	}

	var ticks []tick
	for n := 0; !nth(n).After(last); n++ {
		t := nth(n)
		// A clock that is put forward gives the same instant twice.
		if t.Before(first) || n > 0 && !t.After(nth(n-1)) {
			continue
		}
		label := t.Format(layout)
		if strings.TrimLeft(label, "0:") == "" {
			label = t.Format("Jan 2") // Midnight says which day begins.
		}
		ticks = append(ticks, tick{100 * chart.Seconds(t, first) / span, label})
	}
	return ticks
}

// gridLines draws a vertical line at each tick.
func (p page) gridLines(ticks []tick) {
	for _, t := range ticks {
		p.put(`<line class="grid" x1="?%" x2="?%" y2="100%"/>`, t.at, t.at)
	}
}

// axis draws the labels of a horizontal axis.
func (p page) axis(ticks []tick) {
	p.put(`<svg class="axis">`)
	for _, t := range ticks {
		p.put(`<text x="?%" y="15">?</text>`, t.at, t.label)
	}
	p.put("</svg>\n")
}

// levelLines draws a horizontal line at each tick.
func (p page) levelLines(ticks []tick) {
	for _, t := range ticks {
		p.put(`<line class="grid" x2="100%" y1="?%" y2="?%"/>`, 100-t.at, 100-t.at)
	}
}

// verticalAxis draws the labels of a vertical axis.
func (p page) verticalAxis(ticks []tick) {
	const digitWidth, margin = 7, 8 // in pixels
	longest := 0
	for _, t := range ticks {
		longest = max(longest, len(t.label))
	}
	p.put(`<svg class="vertical" width="?">`, longest*digitWidth+margin)
	for _, t := range ticks {
		p.put(`<text x="?" y="?%">?</text>`, longest*digitWidth, 100-t.at, t.label)
	}
	p.put("</svg>")
}
