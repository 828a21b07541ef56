package worker

import "github.com/rowfold/rowfold/internal/osfile"

// descriptors is the limit on open files. A low one slows a run, and does not end it.
type descriptors int

func descriptorLimit() descriptors { return descriptors(osfile.Limit()) }

// mostWorkers allows each worker its pipes, their other ends while it starts, a
// stream, and the files of its ranges.
func (d descriptors) mostWorkers() int {
	const reserved, perWorker = 24, 16
	return max(int(d-reserved)/perWorker, 1)
}

// mostHeld is how many followed files are kept open.
func (d descriptors) mostHeld() int { return min(int(d)/4, 1024) }

// mostInPass is how many resumed files are read at once. Each takes two descriptors.
func (d descriptors) mostInPass() int { return min(max(int(d)/16, 1), 256) }

// mostKept is how many descriptors each of so many shifts may keep open.
func (d descriptors) mostKept(shifts int) int { return int(d) / 8 / shifts }

// mostOpening is how many files or connections may be opened side by side, ahead of their turn.
func (d descriptors) mostOpening() int { return int(d-64) / 7 }

// mostBundled keeps the files of so many bundles within a quarter of the limit.
func (d descriptors) mostBundled(bundles int) int { return min(int(d)/4/(bundles+2), 128) }
