package elastic

import (
	"fmt"
	"reflect"
)

const (
	// Bags in flight may take flightBytes, and sub-results that wait as much again.
	flightBytes = 32 << 20
	unreadBytes = 256 << 10 // past which no work is given out
	entryBytes  = 256       // of bookkeeping, for each
)

// An algebra is what the master needs of a kernel. It hides the types of items and
// results, so that Go compiles the master once, and not again for each skeleton.
type algebra struct {
	weigh    func(bag any) (bytes int)
	zero     func() (any, error)
	join     func(a, b any) any
	loose    bool // each item has a result of its own, and bags are only batches
	collects bool // a bag's result holds all its sub-results
}

// A ledger keeps each bag until its result is out, and puts sub-results in order.
type ledger struct {
	algebra
	asFinished bool

	bags           map[int]*bag
	oldest, read   int // bags
	items          int // read so far
	bagBytes       int
	waiting, bytes int // of sub-results
	due            delivery
	unread         int // bytes of results that the reader has yet to take
	out            meter
}

// A delivery is results on their way to the reader.
type delivery struct {
	results []any
	bytes   int
}

type bag struct {
	items        reflect.Value // a slice
	first, bytes int
	done         int // items whose results are joined, or out
	result       any
	resultBytes  int
	early        map[int]reply[any] // by first item
}

func newLedger(k algebra, asFinished bool) *ledger {
	return &ledger{algebra: k, asFinished: asFinished && k.loose, bags: map[int]*bag{}}
}

func (l *ledger) open(items reflect.Value) (id, bytes int, err error) {
	bytes = l.weigh(items.Interface())
	b := &bag{items: items, first: l.items, bytes: bytes + entryBytes, early: map[int]reply[any]{}}
	if items.Len() == 0 {
		b.result, err = l.zero()
	}
	l.bags[l.read] = b
	l.read, l.items, l.bagBytes = l.read+1, l.items+items.Len(), l.bagBytes+b.bytes
	l.advance(l.read - 1)
	return l.read - 1, bytes, err
}

// share is how much of a result the items are.
func (l *ledger) share(s span) float64 {
	if l.loose {
		return float64(s.len())
	}
	return float64(s.len()) / float64(l.bags[s.bag].items.Len())
}

func (l *ledger) record(s span, r reply[any]) {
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
func (l *ledger) advance(id int) {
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
			if l.collects {
				kept = r.bytes
			} else if !l.loose { // a sum is taken to be as large as its largest term
				kept = max(0, r.bytes-b.resultBytes)
			}
			b.done, b.resultBytes = b.done+r.done, b.resultBytes+kept
			l.waiting, l.bytes = l.waiting-1, l.bytes-r.bytes+kept
		}
		if !turn || b.done < b.items.Len() {
			return
		}
		if !l.loose {
			l.deliver(b.result, max(b.resultBytes, entryBytes), b.items.Len(), 1)
		}
		delete(l.bags, id)
		l.bagBytes, l.bytes = l.bagBytes-b.bytes, l.bytes-b.resultBytes
		if l.oldest++; !l.asFinished {
			id++
		}
	}
}

func (l *ledger) deliver(result any, bytes, items, results int) {
	l.due, l.unread = delivery{append(l.due.results, result), l.due.bytes + bytes}, l.unread+bytes
	l.out.count(items, float64(results))
}

// roomForBag always admits two, so that one's tail overlaps the next one's head.
func (l *ledger) roomForBag() bool {
	return l.unread < unreadBytes && (len(l.bags) < 2 || l.bagBytes < flightBytes)
}

// admits holds back the work whose results would only add to a crowd.
func (l *ledger) admits(s span) bool {
	awaited := s.bag == l.oldest && (l.collects || s.from == l.bags[s.bag].done)
	return l.unread < unreadBytes && (l.bytes < flightBytes || awaited)
}

func (l *ledger) describe(s span) string {
	b := l.bags[s.bag]
	switch {
	case s.len() == 1 && l.loose:
		return fmt.Sprintf("task %d (%s)", b.first+s.from, brief(b.items.Index(s.from).Interface()))
	case s.len() == 1:
		return fmt.Sprintf("item %d of bag %d (%s)", s.from, s.bag, brief(b.items.Index(s.from).Interface()))
	case l.loose:
		return fmt.Sprintf("one of tasks %d to %d", b.first+s.from, b.first+s.to-1)
	}
	return fmt.Sprintf("one of items %d to %d of bag %d", s.from, s.to-1, s.bag)
}

func brief(item any) string { return fmt.Sprintf("%.200s", fmt.Sprintf("%+v", item)) }
