package elastic

import (
	"fmt"

	"github.com/goeden/goeden/trans"
)

const (
	// Bags in flight may take flightBytes, and sub-results that wait as much again.
	flightBytes = 32 << 20
	unreadBytes = 256 << 10 // past which no work is given out
	entryBytes  = 256       // of bookkeeping, for each
)

// A ledger keeps each bag until its result is out, and puts sub-results in order.
type ledger[A, R any] struct {
	kernel[A, R]
	asFinished bool
	itemSize   func(*A) int
	flat       bool

	bags           map[int]*bag[A, R]
	oldest, read   int // bags
	items          int // read so far
	bagBytes       int
	waiting, bytes int // of sub-results
	due            delivery[R]
	unread         int // bytes of results that the reader has yet to take
	out            meter
}

// A delivery is results on their way to the reader.
type delivery[R any] struct {
	results []R
	bytes   int
}

type bag[A, R any] struct {
	items        []A
	first, bytes int
	done         int // items whose results are joined, or out
	result       R
	resultBytes  int
	early        map[int]reply[R] // by first item
}

func newLedger[A, R any](k kernel[A, R], asFinished bool) *ledger[A, R] {
	l := &ledger[A, R]{kernel: k, asFinished: asFinished && k.loose, bags: map[int]*bag[A, R]{}}
	l.itemSize, l.flat = trans.Sizer[A]()
	return l
}

func (l *ledger[A, R]) open(items []A) (id, bytes int, err error) {
	if l.flat && len(items) > 0 {
		bytes = len(items) * l.itemSize(&items[0])
	}
	for i := 0; !l.flat && i < len(items); i++ {
		bytes += l.itemSize(&items[i])
	}
	b := &bag[A, R]{items: items, first: l.items, bytes: bytes + entryBytes, early: map[int]reply[R]{}}
	if len(items) == 0 {
		b.result, err = l.zero()
	}
	l.bags[l.read] = b
	l.read, l.items, l.bagBytes = l.read+1, l.items+len(items), l.bagBytes+b.bytes
	l.advance(l.read - 1)
	return l.read - 1, bytes, err
}

// share is how much of a result the items are.
func (l *ledger[A, R]) share(s span) float64 {
	if l.loose {
		return float64(s.len())
	}
	return float64(s.len()) / float64(len(l.bags[s.bag].items))
}

func (l *ledger[A, R]) record(s span, r reply[R]) {
	b := l.bags[s.bag]
	if l.asFinished {
		s.from = b.done
	}
	r.bytes += entryBytes
	b.early[s.from] = r
	l.waiting, l.bytes = l.waiting+1, l.bytes+r.bytes
	l.advance(s.bag)
}

// advance joins what it can of a bag, and passes on what is due.
func (l *ledger[A, R]) advance(id int) {
	for b := l.bags[id]; b != nil; b = l.bags[id] {
		turn := id == l.oldest || l.asFinished
		for r, ok := b.early[b.done]; ok && (turn || !l.loose); r, ok = b.early[b.done] {
			delete(b.early, b.done)
			switch {
			case l.loose:
				l.deliver(r.result, r.bytes, r.done, r.done)
			case b.done == 0:
				b.result = r.result
			default:
				b.result = l.join(b.result, r.result)
			}
			kept := 0
			if l.collects() {
				kept = r.bytes
			} else if !l.loose { // a sum is taken to be as large as its largest term
				kept = max(0, r.bytes-b.resultBytes)
			}
			b.done, b.resultBytes = b.done+r.done, b.resultBytes+kept
			l.waiting, l.bytes = l.waiting-1, l.bytes-r.bytes+kept
		}
		if !turn || b.done < len(b.items) {
			return
		}
		if !l.loose {
			l.deliver(b.result, max(b.resultBytes, entryBytes), len(b.items), 1)
		}
		delete(l.bags, id)
		l.bagBytes, l.bytes = l.bagBytes-b.bytes, l.bytes-b.resultBytes
		if l.oldest++; !l.asFinished {
			id++
		}
	}
}

// collects reports that a bag's result holds all its sub-results.
func (l *ledger[A, R]) collects() bool { return l.gauge != nil && !l.loose }

func (l *ledger[A, R]) deliver(result R, bytes, items, results int) {
	l.due, l.unread = delivery[R]{append(l.due.results, result), l.due.bytes + bytes}, l.unread+bytes
	l.out.count(items, float64(results))
}

// roomForBag always admits two, so that one's tail overlaps the next one's head.
func (l *ledger[A, R]) roomForBag() bool {
	return l.unread < unreadBytes && (len(l.bags) < 2 || l.bagBytes < flightBytes)
}

// admits holds back the work whose results would only add to a crowd.
func (l *ledger[A, R]) admits(s span) bool {
	awaited := s.bag == l.oldest && (l.collects() || s.from == l.bags[s.bag].done)
	return l.unread < unreadBytes && (l.bytes < flightBytes || awaited)
}

func (l *ledger[A, R]) describe(s span) string {
	b := l.bags[s.bag]
	switch {
	case s.len() == 1 && l.loose:
		return fmt.Sprintf("task %d (%s)", b.first+s.from, brief(b.items[s.from]))
	case s.len() == 1:
		return fmt.Sprintf("item %d of bag %d (%s)", s.from, s.bag, brief(b.items[s.from]))
	case l.loose:
		return fmt.Sprintf("one of tasks %d to %d", b.first+s.from, b.first+s.to-1)
	}
	return fmt.Sprintf("one of items %d to %d of bag %d", s.from, s.to-1, s.bag)
}

func brief[A any](item A) string { return fmt.Sprintf("%.200s", fmt.Sprintf("%+v", item)) }
