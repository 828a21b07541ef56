package worker

import (
	"bytes"
	"sync"
	"time"

	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/protocol"
	"github.com/rowfold/rowfold/worker/pool"
)

// A part is a range, from when it is cut until its groups are merged.
type part struct {
	source.Range
	*source.Extent
	input *input
	claim *claim[*part]
	text  []byte // all of a small input, which is sent as it is

	shift  *shift // that has its groups
	reply  *protocol.Reply
	lost   error
	proved bool // its reply was accepted, so its groups must be merged
	handed bool // another part has taken over its Range
}

func newPart(r source.Range, in *input) *part { return &part{Range: r, Extent: r.Place(), input: in} }

// readsFile says whether a worker would need the input to be open.
func (p *part) readsFile() bool { return p.text == nil && !p.input.Streamed }

// verify checks that a worker which has just read the part saw what the parent did.
func (p *part) verify() error {
	if !p.readsFile() {
		return nil
	}
	return p.input.Verify()
}

// track notes a part that the run must wait for. The caller holds its input's mutex.
func (r *run) track(p *part) {
	if p.readsFile() {
		p.input.users++
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.unmerged[p] = struct{}{}
}

// release lets go of a part that no worker will read again.
func (r *run) release(p *part) {
	if !p.handed {
		p.Release()
	}
	if in := p.input; p.readsFile() {
		in.mutex.Lock()
		in.users--
		in.closeIfUnused()
		in.mutex.Unlock()
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.unmerged, p)
	r.endIfAllMerged()
}

// A task is one round trip to a worker. It has one range, or several small inputs, or
// nothing if it only asks for the groups that the worker has kept.
type task struct {
	parts    []*part
	inFlight bool // it holds one of the queue's places
	alone    bool // it is a shift by itself
	recount  bool // its parts are proved, but the groups that they were folded into were lost

	shift   *shift
	payload *[]byte // from payloads, while a worker has the task
}

// payloads are reused, since a bundle's is as large as its files.
var payloads = sync.Pool{New: func() any { return new([]byte) }}

func (t *task) String() string {
	if len(t.parts) == 0 {
		return "the groups of a worker"
	}
	name := t.parts[0].String()
	if last := len(t.parts) - 1; last > 0 {
		name += ", with the small files up to " + t.parts[last].input.Name
	}
	return name
}

// request is the pool's Job.Request.
func (r *run) request(t *task, attempt int) (req pool.Request, err error) {
	if attempt > 1 {
		if err := r.leaveShift(t); err != nil {
			return req, err
		}
	}
	if t.shift == nil {
		t.shift = newShift(time.Now())
	}
	message := protocol.Task{Requests: make([]protocol.Request, len(t.parts)), MayKeep: r.mayKeep(t)}
	for i, p := range t.parts {
		if p.text == nil {
			err = p.Fetch()
			req.File = p.File
		}
		in := p.input
		one := protocol.Request{Window: p.Window, Input: int64(in.place), From: p.claim.from, Text: p.text, Name: in.Name}
		one.Growing = in.Growing() && !in.Streamed && p.Start+p.Window.Reach == in.Size
		if i == 0 || !bytes.Equal(in.shape, t.parts[i-1].input.shape) {
			one.Reading = in.shape
		}
		message.Requests[i] = one
	}
	if t.payload == nil {
		t.payload = payloads.Get().(*[]byte)
	}
	*t.payload = message.Encode(*t.payload)
	req.Payload = *t.payload
	return req, err
}
