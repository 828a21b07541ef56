package pool

import (
	"slices"
	"strings"
	"syscall"
	"testing"
)

// Each task but the last names the one that follows it.
func relay(tasks ...string) Job[string] {
	job := script(tasks[0])
	job.Next = func(task string, _ []byte) (string, bool) {
		next := slices.Index(tasks, task) + 1
		return tasks[next%len(tasks)], next < len(tasks)
	}
	return job
}

func TestNextTaskGoesToTheSameProcess(t *testing.T) {
	t.Parallel()
	r := observe(t.Context(), t, Settings{Min: 3, Max: 3, Retries: 1}, relay("a", "b", "kill 1", "c"))
	r.wantReplies(t, "a@1", "b@1", "kill@2", "c@1")
	pid := func(attempt int) int { return r.attempts[attempt].PID }
	if pid(0) != pid(1) || pid(1) != pid(2) || pid(2) == pid(3) || pid(3) != pid(4) || r.Tasks != 4 {
		t.Errorf("%d tasks gave %+v", r.Tasks, r.attempts)
	}
}

func TestDeathBetweenTasksIsReported(t *testing.T) {
	t.Parallel()
	job := relay("a", "b")
	job.OnStart = func(a Attempt[string]) {
		if a.Task == "b" && a.Number == 1 {
			_ = syscall.Kill(a.PID, syscall.SIGKILL) // before it is sent the task
		}
	}
	observe(t.Context(), t, Settings{Retries: 1}, job).wantReplies(t, "a@1", "b@2")
}

func TestEveryProcessHasTheSetup(t *testing.T) {
	t.Parallel()
	calls, setup := 0, strings.Repeat("large ", 500_000)
	job := script("setup", "a longer task than the last", "kill 1", "setup")
	job.Setup = func() []byte {
		calls++
		return []byte(setup)
	}
	r := observe(t.Context(), t, Settings{Max: 1, Retries: 1}, job)
	if r.wantReplies(t, setup, "a@1", "kill@2", setup); calls != 1 {
		t.Errorf("Setup was called %d times", calls)
	}
}
