package eden

import (
	"context"

	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/internal/node"
	"github.com/goeden/goeden/internal/probe"
	"github.com/goeden/goeden/trans"
)

// An inquiry about a stream goes to the reader's PE and not along the stream's
// port, which has no handler while it lies in a future that nobody has awaited.

// asker returns what asks after the reader of the stream that port feeds.
func (s *service) asker(port *node.Port) flow.Asker {
	return func(ctx context.Context, inquiry flow.Inquiry) []flow.Holder {
		question, err := trans.Marshal(inquiry)
		if err != nil {
			return nil
		}
		back, answer := s.node.Open(port.Peer()), make(chan []byte, 1)
		defer back.Close(nil)
		s.node.Post(port.Peer(), node.Message{Op: opInquire, A: port.End().ID, Data: question, Ports: []*node.Port{back}})
		back.Handle(func(m node.Message) {
			if m.Last {
				answer <- m.Data
			}
		})
		select {
		case data := <-answer:
			holders, _ := trans.Unmarshal[[]flow.Holder](data) // no answer accuses nobody
			return holders
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *service) inquired(from int, m node.Message) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	back := m.Ports[0]
	back.Handle(func(node.Message) { cancel() })
	var answer []byte
	inquiry, err := trans.Unmarshal[flow.Inquiry](m.Data)
	if err == nil {
		answer, err = trans.Marshal(s.holders(ctx, probe.Port{Peer: from, ID: -m.A}, inquiry))
	}
	back.Send(node.Message{Data: answer, Last: true, Err: err})
}

// holders answers an inquiry about the stream that arrives at end.
func (s *service) holders(ctx context.Context, end probe.Port, inquiry flow.Inquiry) []flow.Holder {
	holder := flow.Holder{PE: s.node.Self(), Process: s.node.OwnerOf(end)}
	in, begun := s.reading.get(end)
	if !begun {
		if inquiry.Full && holder.Process != 0 {
			return []flow.Holder{holder}
		}
		return nil
	}
	in.mu.Lock()
	reader, waiting := in.reader, in.waiting && len(in.letters) == 0
	in.mu.Unlock()
	switch {
	case inquiry.Full:
		return inquiry.Beyond(ctx, reader)
	case waiting:
		return append(inquiry.Beyond(ctx, reader), holder)
	}
	return nil
}
