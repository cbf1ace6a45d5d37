package main

import (
	"cmp"
	"math"

	"github.com/goeden/goeden/skeletons/dataset"
	"github.com/goeden/goeden/streams/files"
)

const damping = 0.85

type (
	rank = dataset.Pair[int, float64]

	// A node is what the rounds know of one.
	node struct {
		degree       int // of the edges that leave it
		rank, change float64
	}
	nodes = dataset.Keyed[int, node]
)

var pagerank = dataset.NewJob("pagerank", func(p *dataset.Plan, s settings) dataset.Set[rank] {
	edges := dataset.TryFlatMap(dataset.Read(p, files.Entries(files.Lines(s.paths))), parseEdge)
	degrees := dataset.Fold(dataset.FlatKey(edges, func(e edge, emit func(node, degree int)) {
		emit(e.Key, 1)
		emit(e.Value, 0)
	}), add)
	n := dataset.Count(degrees)
	start := dataset.MapValues(degrees, func(_, degree int) node { return node{degree: degree, rank: 1 / float64(n.Get())} })

	last := dataset.Loop(start, s.rounds, func(current nodes) (nodes, func() bool) {
		next := round(edges, current, n)
		if s.tolerance == 0 {
			return next, nil
		}
		change := total(next, func(v node) float64 { return v.change })
		number := dataset.Round(p)
		return next, func() bool { return change.Get() < s.tolerance || s.roundsGiven && number.Get() == s.rounds-1 }
	})

	ranks := dataset.MapValues(last, func(_ int, v node) float64 { return v.rank })
	if s.top > 0 {
		return dataset.Top(ranks, s.top, byFallingRank)
	}
	return dataset.Sort(ranks, byFallingRank)
})

// round shares each node's rank among its edges. That of a node with none goes to all nodes alike.
func round(edges dataset.Set[edge], current nodes, n dataset.Value[int]) nodes {
	sinks := dataset.Filter(current, func(v dataset.Pair[int, node]) bool { return v.Value.degree == 0 })
	dangling := total(sinks, func(v node) float64 { return v.rank })
	shares := dataset.Key(dataset.Values(dataset.Join(edges, current)), func(j dataset.Both[int, node]) (int, float64) {
		return j.Left, j.Right.rank / float64(j.Right.degree)
	})
	received := dataset.LeftJoin(current, dataset.Fold(shares, add))
	return dataset.MapValues(received, func(_ int, j dataset.Both[node, dataset.Maybe[float64]]) node {
		rank := damping*j.Right.Value + (1-damping+damping*dangling.Get())/float64(n.Get())
		return node{j.Left.degree, rank, math.Abs(rank - j.Left.rank)}
	})
}

func total(s nodes, of func(node) float64) dataset.Value[float64] {
	return dataset.Reduce(dataset.Map(dataset.Values(s), of), add, 0)
}

func add[N int | float64](a, b N) N { return a + b }

func byFallingRank(a, b rank) int {
	return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Key, b.Key))
}
