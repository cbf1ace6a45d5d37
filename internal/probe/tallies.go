package probe

// A Tally is something that a probe counts by itself, for each name of a process.
type Tally uint8

// The tallies.
const (
	Ended   Tally = iota // processes, of those that started
	Sized                // elements read from the streams in their arguments, of those announced
	Unsized              // the same, from streams whose length is not known
	Tallies
)

// An Intake counts what a process reads from one stream in its argument. It is
// for one goroutine at a time, and a nil Intake counts nothing.
type Intake struct {
	process     *Process
	tally       Tally
	counter     *counter
	size, taken int
	lent        int // elements that the reader is working on
}

// steps is about how many times a stream of known length is counted.
const steps = 256

// Intake announces a stream of so many elements, or of 0 if that is not known.
func (p *Process) Intake(size int) *Intake {
	in := &Intake{process: p, tally: Sized, size: size}
	if size <= 0 {
		in.tally, in.size = Unsized, 0
	}
	in.counter = p.probe.tallies[in.tally].find(p.name)
	in.count(0, in.size)
	return in
}

// Lend returns how many of the elements at hand the reader may have at once. A
// chunk counts only when it is done with, so a large one would hide the progress.
func (in *Intake) Lend(atHand int) int {
	if in == nil {
		return atHand
	}
	in.lent = min(atHand, 1+max(in.size, in.taken)/steps)
	return in.lent
}

// Done notes that the reader has finished with what it was lent.
func (in *Intake) Done() {
	if in != nil && in.lent > 0 {
		in.count(in.lent, 0)
		in.taken, in.lent = in.taken+in.lent, 0
	}
}

// Close takes back what was announced and not read.
func (in *Intake) Close() {
	if in != nil && in.size > in.taken {
		in.count(0, in.taken-in.size)
		in.size = in.taken
	}
}

func (in *Intake) count(done, expected int) {
	p := in.process
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended {
		in.counter.add(int64(done), int64(expected))
		if in.tally == Sized {
			p.unread += int64(expected - done)
		}
	}
}

// settle leaves nothing expected of a process that ends. It needs p.mu.
func (p *Process) settle() {
	p.probe.tallies[Ended].find(p.name).add(1, 0)
	if p.unread != 0 {
		p.probe.tallies[Sized].find(p.name).add(0, -p.unread)
	}
}
