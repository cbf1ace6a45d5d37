package elastic

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/goeden/goeden/eden"
)

// ErrGaveUp is wrapped by the error that names an item which kept killing its
// workers. That error does not wrap [eden.ErrLost], so no outer skeleton retries it.
var ErrGaveUp = errors.New("gave up")

// An action is something that the master wants done.
type action struct {
	kind               actionKind
	worker, pe, ticket int
	span               span // empty for a probe
}

type actionKind uint8

const (
	start actionKind = iota
	stop
	deal
	recall
	recruit
	retire
	read
)

// An agenda is what the parts of the master share: the time of the event at hand,
// and what has come of it.
type agenda struct {
	now     time.Duration
	actions []action
	news    []News
}

func (a *agenda) do(act action) { a.actions = append(a.actions, act) }

func (a *agenda) tell(kind NewsKind, pe int, text string) {
	a.news = append(a.news, News{At: a.now, Kind: kind, PE: pe, Text: text})
}

// A master is the input part and the output part, as a state machine with no I/O
// and no clock. Its driver sets the time, calls the method for an event and then
// plan, and carries out the actions.
type master struct {
	*crew
	ledger  *ledger
	monitor monitor
	manager manager
	backups bool

	unsettled      bool // the crew needs a muster
	reading, ended bool
	askedAt        time.Duration
	in, whole      meter
	inputErr, err  error
}

func newMaster(k algebra, s settings, self int, pes []int) *master {
	return &master{
		crew:    newCrew(&scheduler{agenda: new(agenda), attempts: s.attempts}, s, self, pes),
		ledger:  newLedger(k, s.asFinished),
		monitor: monitor{period: s.period},
		manager: manager{target: s.target},
		backups: s.backups, unsettled: true,
	}
}

func (m *master) onBag(slice any) {
	items := reflect.ValueOf(slice)
	id, bytes, err := m.ledger.open(items)
	m.add(id, items.Len(), bytes)
	m.in.count(items.Len(), 0)
	if m.in.results++; m.ledger.loose {
		m.in.results = float64(m.in.items)
	}
	m.reading, m.in.busy, m.err = false, m.in.busy+m.now-m.askedAt, err
}

// onInputEnd lets the bags before a failure finish, as they would in sequence.
func (m *master) onInputEnd(err error) { m.reading, m.ended, m.inputErr = false, true, err }

func (m *master) onReply(worker int, r reply[any]) {
	h := m.hand(worker)
	if h == nil { // its work has gone to others
		return
	}
	if m.stillborn, m.unsettled = 0, m.unsettled || h.leaving; r.lost != nil {
		m.lastLoss = r.lost
	}
	if done := m.finish(h, r.outcome); done.len() > 0 {
		share := m.ledger.share(done)
		h.count(done.len(), share)
		m.whole.count(done.len(), share)
		m.manager.sample(r.took, share)
		m.ledger.record(done, r)
	}
}

func (m *master) onWorkerEnd(worker int, err error) {
	switch h := m.hand(worker); {
	case h == nil:
	case errors.Is(err, eden.ErrLost):
		m.onChange(h.pe, err)
	default:
		m.err = err
	}
}

func (m *master) onChange(pe int, lost error) {
	if m.unsettled = true; lost == nil {
		m.arrived(pe)
	} else {
		m.lost(pe, lost, errors.Is(lost, eden.ErrRetired))
	}
}

func (m *master) onTaken(bytes int) { m.ledger.unread -= bytes }

func (m *master) onFailure(err error) { m.err = cmp.Or(m.err, err) }

func (m *master) onCommand(c Command) {
	m.unsettled = true
	m.obey(c)
}

func (m *master) onRecruit(pe int, err error) {
	m.unsettled = true
	m.recruited(pe, err)
}

func (m *master) onSpared(pe int) {
	m.unsettled = true
	m.spared(pe)
}

func (m *master) onTick() {
	if m.unblock(); m.backups {
		m.deal(m.ledger.admits)
		m.backUp()
	}
	m.unsettled = m.reconsider() || m.unsettled
	if m.manager.target > 0 {
		m.unsettled = m.manager.review(m.crew) || m.unsettled
	}
}

// plan follows each event. It reports whether the job is over, and how it ended.
func (m *master) plan() (over bool, err error) {
	if m.unsettled {
		m.unsettled = false
		m.muster()
	}
	switch {
	case m.err != nil:
		return true, m.err
	case m.ended && len(m.ledger.bags) == 0:
		return true, m.inputErr
	case m.hopeless != nil:
		return true, m.giveUp(m.hopeless, "")
	case m.stranded() && len(m.hands) == 0:
		return true, fmt.Errorf("no PE is left to work on: %w", errors.Join(m.lastLoss, m.refusal))
	case m.stranded() && len(m.queue) > 0 && m.queue[0].losses > 1 && m.home != nowhere:
		return true, m.giveUp(m.queue[0], fmt.Sprintf(", and only PE %d is left, which the job cannot lose", m.home))
	}
	m.deal(m.ledger.admits)
	if !m.reading && !m.ended && len(m.queue) <= len(m.hands) && m.ledger.roomForBag() {
		m.reading, m.askedAt = true, m.now
		m.do(action{kind: read})
	}
	return false, nil
}

func (m *master) giveUp(sub *subBag, why string) error {
	return fmt.Errorf("%w on %s: %d attempts at it each lost a PE%s; the last: %s",
		ErrGaveUp, m.ledger.describe(sub.span), sub.losses, why, m.lastLoss.Error())
}

// disband stops the workers, and retires the PEs that were recruited for them.
func (m *master) disband() {
	for len(m.hands) > 0 {
		m.dismiss(m.hands[0])
	}
	m.release()
}
