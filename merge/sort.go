package merge

import (
	"runtime"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/radix"
)

// Groups are sorted as pairs of a rank and the group, one criterion at a time:
// each run of equal ranks is ranked again by the next. So the groups themselves,
// which are scattered in memory, are read about once and never compared.

// parallelSize is the least work that is worth another goroutine.
const parallelSize = 16 << 10

// sortGroups returns the groups in order, or only the top ones.
func sortGroups(groups *aggregate.Groups, criteria []criterion, top int) []radix.Pair {
	by, rest := firstThatApplies(criteria)
	if by.rank == nil {
		by.rank = func(aggregate.Group, int) uint64 { return 0 }
	}
	var pairs []radix.Pair
	if top > 0 && top < groups.Len()/4 {
		pairs = contenders(groups, by, top)
	} else {
		pairs = make([]radix.Pair, groups.Len())
		inChunks(len(pairs), func(from, to int) {
			for g := range groups.Span(from, to) {
				pairs[from] = radix.Pair{Key: by.rank(g, 0), Value: uint64(g)}
				from++
			}
		})
	}
	sortRanked(pairs, make([]radix.Pair, len(pairs)), by, 0, rest)
	if top > 0 {
		pairs = pairs[:min(top, len(pairs))]
	}
	return pairs
}

func firstThatApplies(criteria []criterion) (ranking, []criterion) {
	for i, c := range criteria {
		if by := c(); by.rank != nil {
			return by, criteria[i+1:]
		}
	}
	return ranking{}, nil
}

// contenders ranks every group, and keeps those that may be among the top.
func contenders(groups *aggregate.Groups, by ranking, top int) (all []radix.Pair) {
	var mutex sync.Mutex
	inChunks(groups.Len(), func(from, to int) {
		var kept []radix.Pair
		worst, room := uint64(missingRank), 2*top+1024
		for g := range groups.Span(from, to) {
			if rank := by.rank(g, 0); rank <= worst {
				kept = append(kept, radix.Pair{Key: rank, Value: uint64(g)})
			}
			if len(kept) == room {
				radix.Sort(kept, make([]radix.Pair, len(kept)))
				worst = kept[top-1].Key
				kept = kept[:endOfRun(kept, top-1)]
				room = max(room, 2*len(kept))
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		all = append(all, kept...)
	})
	return all
}

// sortBy ranks tied pairs afresh, and sorts them.
func sortBy(pairs, scratch []radix.Pair, by ranking, depth int, rest []criterion) {
	if by.rank == nil {
		return
	}
	// A prefix that all share is passed in a loop: it may be too long for the stack.
	rankAll(pairs, by, depth)
	for by.hasMore != nil && by.hasMore(pairs[0].Key) && endOfRun(pairs, 0) == len(pairs) {
		depth++
		rankAll(pairs, by, depth)
	}
	sortRanked(pairs, scratch, by, depth, rest)
}

func rankAll(pairs []radix.Pair, by ranking, depth int) {
	rank := func(pairs []radix.Pair) {
		for some := range slices.Chunk(pairs, prefetched) {
			by.prefetch(some)
			for i, p := range some {
				some[i].Key = by.rank(aggregate.Group(p.Value), depth)
			}
		}
	}
	if len(pairs) < parallelSize {
		rank(pairs)
	} else {
		inChunks(len(pairs), func(from, to int) { rank(pairs[from:to]) })
	}
}

func sortRanked(pairs, scratch []radix.Pair, by ranking, depth int, rest []criterion) {
	if len(pairs) < parallelSize {
		radix.Sort(pairs, scratch)
		breakTies(pairs, scratch, by, depth, rest)
		return
	}
	var running sync.WaitGroup
	radix.Spread(pairs, scratch, func(run, scratch []radix.Pair) {
		running.Go(func() { radix.Sort(run, scratch) })
	})
	running.Wait()
	for len(pairs) > 0 {
		end := endOfRun(pairs, min(parallelSize, len(pairs))-1)
		chunk, chunkScratch := pairs[:end], scratch[:end]
		running.Go(func() { breakTies(chunk, chunkScratch, by, depth, rest) })
		pairs, scratch = pairs[end:], scratch[end:]
	}
	running.Wait()
}

func breakTies(pairs, scratch []radix.Pair, by ranking, depth int, rest []criterion) {
	for start, end := 0, 0; start < len(pairs); start = end {
		end = endOfRun(pairs, start)
		switch run, scratch := pairs[start:end], scratch[start:end]; {
		case len(run) == 1:
		case by.hasMore != nil && by.hasMore(run[0].Key):
			sortBy(run, scratch, by, depth+1, rest)
		case by.exact != nil:
			rankExactly(run, by.exact)
			breakTies(run, scratch, ranking{}, 0, rest)
		default:
			next, rest := firstThatApplies(rest)
			sortBy(run, scratch, next, 0, rest)
		}
	}
}

// rankExactly sorts pairs by comparing them, and gives only true ties equal ranks.
func rankExactly(pairs []radix.Pair, exact func(a, b aggregate.Group) int) {
	compare := func(a, b radix.Pair) int { return exact(aggregate.Group(a.Value), aggregate.Group(b.Value)) }
	if !slices.ContainsFunc(pairs[1:], func(p radix.Pair) bool { return compare(pairs[0], p) != 0 }) {
		return
	}
	slices.SortFunc(pairs, compare)
	pairs[0].Key = 0
	for i := 1; i < len(pairs); i++ {
		pairs[i].Key = pairs[i-1].Key + uint64(min(compare(pairs[i], pairs[i-1]), 1))
	}
}

// endOfRun returns the place after the last pair that ties with pairs[i].
func endOfRun(pairs []radix.Pair, i int) int {
	for rank := pairs[i].Key; i < len(pairs) && pairs[i].Key == rank; {
		i++
	}
	return i
}

// inChunks shares 0 to n among the cores.
func inChunks(n int, work func(from, to int)) {
	chunks := min(runtime.GOMAXPROCS(0), n/parallelSize+1)
	var running sync.WaitGroup
	for i := 1; i < chunks; i++ {
		running.Go(func() { work(n*i/chunks, n*(i+1)/chunks) })
	}
	work(0, n/chunks)
	running.Wait()
}
