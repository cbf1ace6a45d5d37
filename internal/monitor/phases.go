package monitor

import (
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/goeden/goeden/internal/probe"
	"github.com/goeden/goeden/internal/status"
)

const (
	longPhase = time.Second      // a shorter one gets no bar
	abandoned = 10 * time.Second // with no process left, and no movement
)

// A phase is a counter since it last fell behind what is expected of it.
type phase struct {
	probe.Count
	base         int64 // of its start
	began, moved time.Time
}

type phases map[string]*phase

// line takes new counts, and draws the long phase that began last, if there is one.
func (all phases) line(counts []probe.Count, running bool, width int) string {
	var shown *phase
	now := time.Now()
	for _, c := range counts {
		p := all[c.Name]
		if p == nil {
			p = new(phase)
			all[c.Name] = p
		}
		if p.Done >= p.Expected {
			p.base, p.began = p.Expected, now
		}
		if p.Count != c {
			p.Count, p.moved = c, now
		}
		open := p.Done < p.Expected && (running || now.Sub(p.moved) < abandoned)
		if open && now.Sub(p.began) >= longPhase && (shown == nil || p.began.After(shown.began)) {
			shown = p
		}
	}
	if shown == nil {
		return ""
	}
	return shown.draw(width - 1) // a full line would wrap
}

func (p *phase) draw(width int) string {
	s := decor.Statistics{Current: max(0, p.Done-p.base), Total: p.Expected - p.base}
	text := func(d decor.Decorator) string {
		text, _ := d.Decor(s)
		return text
	}
	began := p.began.Add(-barPeriod / 2) // it was noticed about that late
	name, bytes := strings.CutSuffix(status.Printable(p.Name), "bytes")
	after := text(decor.CountersNoUnit(" %d/%d, ")) + text(decor.NewAverageSpeed(0, "%.1f/s", began))
	if bytes {
		after = text(decor.CountersKibiByte(" %.1f/%.1f, ")) + text(decor.NewAverageSpeed(decor.SizeB1024(0), "%.1f", began))
	}
	if s.Current > 0 {
		after += ", " + text(decor.NewAverageETA(decor.ET_STYLE_GO, began, nil)) + " left"
	}
	var line strings.Builder
	line.WriteString(runewidth.Truncate(strings.TrimSpace(name), width/3, "…") + text(decor.NewPercentage(" %d ")))
	s.AvailableWidth = min(42, width-runewidth.StringWidth(line.String()+after+" "))
	_ = mpb.BarStyle().Build().Fill(&line, s) // a Builder does not fail
	return runewidth.Truncate(line.String()+after+" ", width, "")
}
