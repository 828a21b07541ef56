package worker

// Inputs overlap in time, but all that the user sees of them comes in their
// order: the error, the notes, the skipped rows, the rejects and the printed records.

// admit records an opened input, unless the run is over.
func (r *run) admit(in *input) bool {
	r.mutex.Lock()
	over := r.over
	if !over {
		r.inputs[in.place] = in
	}
	r.mutex.Unlock()
	if over {
		in.discard()
	}
	return !over
}

// abandoned says whether an input's result can no longer matter.
func (r *run) abandoned(place int) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.over || place >= r.failedAt
}

// fail ends the run with an input's error, once those before it are read without error.
func (r *run) fail(place int, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if place < r.failedAt {
		r.failedAt, r.failure = place, err
	}
	if r.next == r.failedAt {
		r.cancel(r.failure)
	}
}

// writesInOrder says whether rows are passed on as they are read. The inputs are then cut
// one by one, and none is proved before its turn.
func (r *run) writesInOrder() bool { return r.Rejects != nil || r.printer != nil }

// mustWait says whether an input's ranges cannot be accepted yet.
func (r *run) mustWait(in *input) bool {
	if !r.writesInOrder() {
		return false
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return in.place > r.next
}

// account adds an input that was read without error to the summary, with any after it that
// were waiting their turn. It returns the input, if any, that need wait no longer to be proved.
func (r *run) account(finished *input) (next *input) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.over {
		return nil
	}
	finished.done = true
	for r.next < r.failedAt && r.inputs[r.next] != nil && r.inputs[r.next].done {
		r.summarise(r.inputs[r.next])
		r.inputs[r.next] = nil
		r.next++
	}
	switch {
	case r.next == len(r.inputs):
		r.endIfAllMerged()
	case r.next == r.failedAt:
		r.cancel(r.failure)
	case r.writesInOrder():
		return r.inputs[r.next]
	}
	return nil
}

// endIfAllMerged is called under the run's mutex.
func (r *run) endIfAllMerged() {
	if r.next == len(r.inputs) && len(r.unmerged) == 0 {
		close(r.allDone)
	}
}
