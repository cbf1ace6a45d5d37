package elastic

import "time"

// A Report describes the time since the one before it.
type Report struct {
	_       [0]func()
	Elapsed time.Duration // since the job began
	Metrics               // the whole; its Queue is the bags in flight, and its Utilization the workers' mean
	Input   Metrics       // Queue is the items not yet given out; it is busy while it waits for its source
	Output  Metrics       // Queue is the sub-results that wait for others; it is busy while it joins, or waits for its reader
	Workers []Worker

	Wanted     int  // workers; more than there are while PEs are starting, or cannot be had
	Results    int  // delivered since the job began
	Repeated   int  // items given out again since then, after losses or as backups
	OutOfReach bool // the Target cannot be met
	News       []News
}

// Metrics are the measurements of one part of a skeleton.
type Metrics struct {
	_           [0]func()
	ServiceTime time.Duration // for each bag, or a Workpool's task; 0 if nothing passed
	Throughput  float64       // items a second
	Queue       int
	Utilization float64 // from 0 to 1
}

// A Worker is the measurements of one worker. Its Queue is the sub-bags in hand.
type Worker struct {
	_  [0]func()
	PE int
	Metrics
}

// News is something that happened to a job.
type News struct {
	_    [0]func()
	At   time.Duration // since the job began
	Kind NewsKind
	PE   int // -1 if it concerns none
	Text string
}

// A NewsKind says what happened.
type NewsKind string

// The kinds of news.
const (
	Joined     NewsKind = "joined"       // a worker started
	Left       NewsKind = "left"         // a worker was removed
	Lost       NewsKind = "lost"         // a worker's PE was lost
	NoPE       NewsKind = "no PE"        // a PE could not be recruited
	OutOfReach NewsKind = "out of reach" // the Target cannot be met
)
