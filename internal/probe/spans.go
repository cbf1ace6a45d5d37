package probe

import "time"

// A Span is a stretch of time, and how much of it went to each state but Idle.
// Unless it was merged from several, one state has all of it.
type Span struct {
	Start, End             time.Duration
	Input, Output, Working time.Duration
}

// Pure returns the span in which nothing but state happened.
func Pure(state State, start, end time.Duration) Span {
	var in [states]time.Duration
	in[state] = end - start
	return Span{start, end, in[Input], in[Output], in[Working]}
}

// State returns the state that has all of the span, if there is one.
func (s Span) State() (_ State, pure bool) {
	switch s.End - s.Start {
	case s.Working:
		return Working, true
	case s.Input:
		return Input, true
	case s.Output:
		return Output, true
	}
	return Idle, false
}

// Spans are in order and do not overlap. The gaps between them are Idle.
type Spans []Span

// Add appends s. It merges s into the last span if that loses nothing, or if the
// two fit within grain. Either way the time in each state stays exact.
func (spans Spans) Add(s Span, grain time.Duration) Spans {
	if s.End <= s.Start {
		return spans
	}
	if n := len(spans); n > 0 {
		last := spans[n-1]
		both := Span{last.Start, s.End, last.Input + s.Input, last.Output + s.Output, last.Working + s.Working}
		if _, pure := both.State(); pure || both.End-both.Start <= grain {
			spans[n-1] = both
			return spans
		}
	}
	return append(spans, s)
}

// Coarsen merges, in place, the neighbours that fit within grain.
func (spans Spans) Coarsen(grain time.Duration) Spans {
	merged := spans[:0]
	for _, s := range spans {
		merged = merged.Add(s, grain)
	}
	return merged
}

// Coarser returns the grain to try when grain left too many spans.
func Coarser(grain time.Duration) time.Duration { return max(2*grain, 10*time.Microsecond) }
