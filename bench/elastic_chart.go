package main

import (
	"fmt"
	"html"
	"math"
	"os"
	"path/filepath"
	"strings"
)

// A chart is a line chart whose x axis starts at 0, as a linear y axis does.
type chart struct {
	title, x, y       string
	logarithmic, wide bool
	curves            []curve
	marks             []mark
}

type curve struct {
	name   string
	points []point
	guide  bool // dashed and grey
}

type point struct{ x, y float64 }

// A mark labels a place on the x axis.
type mark struct {
	x     float64
	label string
}

const chartHeight = 320

// These are of Okabe and Ito's palette, which is safe for the colour-blind.
var colours = []string{"#0072b2", "#e69f00", "#009e73"}

// draw writes the charts side by side, as an SVG file.
func (b *bench) draw(name string, charts ...chart) {
	if b.err != nil || b.figures == "" {
		return
	}
	var body strings.Builder
	left := 0.0
	for _, c := range charts {
		left = c.draw(&body, left)
	}
	page := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%g" height="%d" font-family="sans-serif" font-size="12">
<rect width="100%%" height="100%%" fill="white"/>
%s</svg>
`, left, chartHeight, &body)
	b.err = os.WriteFile(filepath.Join(b.figures, name+".svg"), []byte(page), 0o644)
}

func (c chart) draw(out *strings.Builder, edge float64) (end float64) {
	if end = edge + 440; c.wide {
		end += 440
	}
	left, right, top, bottom := edge+60, end-20, 60.0, chartHeight-45.0
	var most point
	least := math.Inf(1)
	for _, curve := range c.curves {
		for _, p := range curve.points {
			most, least = point{max(most.x, p.x), max(most.y, p.y)}, min(least, p.y)
		}
	}
	xs, ys, scale := ticks(most.x), ticks(most.y), func(y float64) float64 { return y }
	if c.logarithmic {
		ys, scale = decades(least, most.y), math.Log
	}
	x := func(value float64) float64 { return left + (right-left)*value/xs[len(xs)-1] }
	y := func(value float64) float64 {
		return bottom - (bottom-top)*(scale(value)-scale(ys[0]))/(scale(ys[len(ys)-1])-scale(ys[0]))
	}
	text := func(x, y float64, style, text string) {
		fmt.Fprintf(out, `<text x="%.1f" y="%.1f" %s>%s</text>`+"\n", x, y, style, html.EscapeString(text))
	}
	line := func(style string, points ...point) {
		fmt.Fprintf(out, `<polyline fill="none" %s points="`, style)
		for _, p := range points {
			fmt.Fprintf(out, "%.1f,%.1f ", x(p.x), y(p.y))
		}
		out.WriteString("\"/>\n")
	}
	const centred, dashed = `text-anchor="middle"`, `stroke="#777" stroke-dasharray="4"`

	text(left, 20, `font-weight="bold" font-size="14"`, c.title)
	text((left+right)/2, chartHeight-10, centred, c.x)
	text(-(top+bottom)/2, edge+16, centred+` transform="rotate(-90)"`, c.y)
	for _, tick := range xs {
		text(x(tick), bottom+16, centred, round(tick))
	}
	for _, tick := range ys {
		line(`stroke="#ddd"`, point{0, tick}, point{xs[len(xs)-1], tick})
		text(left-6, y(tick)+4, `text-anchor="end"`, round(tick))
	}
	for _, m := range c.marks {
		line(dashed, point{m.x, ys[0]}, point{m.x, ys[len(ys)-1]})
		text(x(m.x), top-4, centred, m.label)
	}
	for i, curve := range c.curves {
		style, colour := dashed, "#777"
		if !curve.guide {
			colour = colours[i%len(colours)]
			style = `stroke-width="2" stroke="` + colour + `"`
		}
		line(style, curve.points...)
		text(left+100*float64(i), 38, `font-weight="bold" fill="`+colour+`"`, curve.name)
	}
	return end
}

// ticks returns a few round numbers from 0 that reach most.
func ticks(most float64) []float64 {
	step := math.Pow(10, math.Floor(math.Log10(max(most, 1)/3)))
	for _, factor := range []float64{2, 2.5, 2} {
		if most > 6*step {
			step *= factor
		}
	}
	all := []float64{0, step}
	for all[len(all)-1] < most {
		all = append(all, step*float64(len(all)))
	}
	return all
}

func decades(least, most float64) []float64 {
	all := []float64{math.Pow(10, math.Floor(math.Log10(least)))}
	for len(all) < 2 || all[len(all)-1] < most {
		all = append(all, 10*all[len(all)-1])
	}
	return all
}
