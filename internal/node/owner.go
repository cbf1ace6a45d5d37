package node

import "github.com/goeden/goeden/internal/probe"

// OwnerOf returns the Owner of the open port that end names, or 0.
func (n *Node) OwnerOf(end probe.Port) int64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	if port := n.ports[portKey{end.Peer, end.ID}]; port != nil {
		return port.Owner.Load()
	}
	return 0
}
