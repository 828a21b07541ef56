package flow

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"pgregory.net/rapid"
)

// Temporal's defaults, from docs.temporal.io/self-hosted-guide/defaults. Where it
// warns before it fails, these are the warnings.
const (
	mostPending      = 2000
	mostEvents       = 10_240
	mostHistoryBytes = 10 << 20
	mostPayload      = 256 << 10
	mostIDLength     = 255 // with an SQL store
)

func TestLimitsAtMaxShards(t *testing.T) {
	const (
		eventsPerChild = 5 + 3*4 // its own if cancelled, and workflow tasks at its start and end, with room
		bytesPerEvent  = 1 << 10 // beside payloads
	)
	next := 1
	var visit func(id string, span Span)
	visit = func(id string, span Span) {
		if span.First == span.Last {
			if span.First != next {
				t.Fatalf("shard %d comes where %d should", span.First, next)
			}
			next++
			return
		}
		children := span.split()
		var parts []Part
		for _, child := range children {
			child.Start = 1 << 62
			parts = append(parts, child.Part)
			visit(id+"/"+child.Name(), child)
		}
		one, _ := json.Marshal(span)
		all, _ := json.Marshal(parts)
		events := (2*len(children) + 2) * eventsPerChild // each may be redone; then a merge, and cleaning
		if len(children) > min(FanOut, mostPending) || events > mostEvents || len(id) > mostIDLength ||
			len(one)+len(all) > mostPayload || events*(bytesPerEvent+len(one))+len(all) > mostHistoryBytes {
			t.Fatalf("%s has %d children, %d events and a payload of %d bytes", id, len(children), events, len(one)+len(all))
		}
	}
	visit(strings.Repeat("i", 100), Span{Part: Part{First: 1, Last: MaxShards}, Dir: strings.Repeat("d", 1024)})
	if next != MaxShards+1 {
		t.Errorf("the tree ends before shard %d", next)
	}
}

// A model is an input whose shard i truly starts at byte 10i.
type model struct {
	guessesWrongly, bad map[int]bool

	mutex   sync.Mutex
	sound   map[Part]bool // made only of shards that started truly
	cleaned bool
}

func (m *model) note(o Outcome, sound bool) (Outcome, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.sound[o.Part] = sound
	return o, nil
}

func (m *model) fold(_ context.Context, s Span) (Outcome, error) {
	truth := int64(10 * s.First)
	o := Outcome{Part: s.Part, Start: s.Start, End: truth + 10, Faulty: m.bad[s.First]}
	if s.Start == 0 {
		if o.Start = truth; m.guessesWrongly[s.First] {
			o.Start++
		}
	}
	if o.Start != truth { // it reads nonsense, and may end in the wrong place too
		o.End, o.Faulty = o.End+int64(s.First%3), s.First%2 == 1
	}
	return m.note(o, o.Start == truth)
}

func (m *model) merge(ctx context.Context, s Span, parts []Part) (Outcome, error) {
	first, _ := m.fold(ctx, Span{Part: Part{s.First, s.First, s.Start}})
	m.mutex.Lock()
	sound, next := true, s.First
	for _, part := range parts {
		sound, next = sound && m.sound[part] && part.First == next, part.Last+1
	}
	m.mutex.Unlock()
	return m.note(Outcome{Part: s.Part, Start: first.Start, End: int64(10 * next)}, sound && next == s.Last+1)
}

func (m *model) environment() *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute)
	Register(env)
	m.sound = map[Part]bool{}
	env.RegisterActivityWithOptions(m.fold, activity.RegisterOptions{Name: FoldActivity})
	env.RegisterActivityWithOptions(m.merge, activity.RegisterOptions{Name: MergeActivity})
	env.RegisterActivityWithOptions(func(context.Context, Span) error {
		m.cleaned = true
		return nil
	}, activity.RegisterOptions{Name: CleanActivity})
	return env
}

func TestTreeProvesStartsAndFindsTheFirstFault(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.SampledFrom([]int{2, 3, FanOut + 1, FanOut + 5}).Draw(t, "count")
		shard := rapid.IntRange(max(2, count-6), count) // around where two subtrees meet
		m, bad := &model{guessesWrongly: map[int]bool{}, bad: map[int]bool{}}, rapid.SliceOfN(shard, 0, 2).Draw(t, "bad")
		for _, i := range rapid.SliceOfN(shard, 0, 5).Draw(t, "wrong") {
			m.guessesWrongly[i] = true
		}
		for _, i := range bad {
			m.bad[i] = true
		}
		env, want := m.environment(), Part{First: 1, Last: count}
		env.ExecuteWorkflow(Tree, Span{Part: want})
		var got Outcome
		if err := env.GetWorkflowResult(&got); err != nil {
			t.Fatal(err)
		}
		if len(bad) > 0 {
			want = Part{slices.Min(bad), slices.Min(bad), got.Part.Start}
		}
		m.mutex.Lock()
		defer m.mutex.Unlock()
		if got.Part != want || got.Faulty != (len(bad) > 0) || !m.sound[got.Part] {
			t.Fatalf("got %+v, sound: %t; want %+v", got, m.sound[got.Part], want)
		}
	})
}

func TestUncollectedRunIsCleaned(t *testing.T) {
	m := new(model)
	env := m.environment()
	start := env.Now()
	env.ExecuteWorkflow(Run, Span{Part: Part{First: 1, Last: 3}})
	if kept := env.Now().Sub(start); env.GetWorkflowError() != nil || !m.cleaned || kept < keepFor {
		t.Errorf("error %v, cleaned: %t, after %s", env.GetWorkflowError(), m.cleaned, kept)
	}
}
