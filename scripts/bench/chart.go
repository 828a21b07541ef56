package main

import (
	"fmt"
	"html"
	"slices"
)

// The chart's layout, in pixels.
const (
	chartWidth = 920
	barsLeft   = 340
	barsWidth  = 430
	barsTop    = 56
	rowHeight  = 26
)

// The chart brings its own background, so it stays readable on a page whose
// theme is not the system's.
const chartStyle = `text { font: 13px system-ui, sans-serif; fill: var(--ink) }
svg { --page: #fff; --ink: #1f2328; --faint: #59636e; --bar: #2f81f7 }
@media (prefers-color-scheme: dark) { svg { --page: #0d1117; --ink: #e6edf3; --faint: #9198a1 } }
.page { fill: var(--page) } .bar { fill: var(--bar) } .faint { fill: var(--faint) } .strong { font-weight: 600 }
.level { stroke: var(--faint); stroke-dasharray: 3 3 } .target { stroke: var(--ink); stroke-width: 2 }`

// drawChart draws, as SVG, each result's ratio to its fastest peer.
func drawChart(results []result) []byte {
	results = slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.fastestPeer() == nil })
	ratio := func(r result) float64 { return r.fastestPeer().over(r.entrants[0]) }
	largest := 1.0
	for _, r := range results {
		largest = max(largest, ratio(r), r.target)
	}
	x := func(ratio float64) float64 { return barsLeft + barsWidth*ratio/largest }
	bottom := barsTop + rowHeight*len(results)

	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>rowfold's speed against the fastest peer</title>
<style>%[3]s</style>
<rect class="page" width="100%%" height="100%%" rx="6"/>
<text class="strong" x="16" y="24">Times as fast as the fastest peer</text>
<text class="faint" x="16" y="42">Whole-process wall time. The dashed line is level with the peer; a tick marks the target.</text>
`, chartWidth, bottom+12, chartStyle)
	for i, r := range results {
		y := barsTop + rowHeight*i
		svg = fmt.Appendf(svg, `<text x="%d" y="%d" text-anchor="end">%s</text>
<rect class="bar" x="%d" y="%d" width="%.1f" height="16" rx="2"/>
<text x="%.1f" y="%d"><tspan class="strong">%.1f×</tspan> <tspan class="faint">%s</tspan></text>
`, barsLeft-10, y+17, html.EscapeString(r.title),
			barsLeft, y+5, x(ratio(r))-barsLeft,
			x(max(ratio(r), r.target))+8, y+17, ratio(r), html.EscapeString(r.fastestPeer().name))
		if r.target > 0 {
			svg = fmt.Appendf(svg, "<path class=\"target\" d=\"M%.1f %d v20\"/>\n", x(r.target), y+3)
		}
	}
	return fmt.Appendf(svg, "<path class=\"level\" d=\"M%.1f %d V%d\"/>\n</svg>\n", x(1), barsTop, bottom)
}
