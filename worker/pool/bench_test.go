package pool

import (
	"bytes"
	"fmt"
	"testing"
)

func echoJob(kind string, tasks int, payload []byte) Job[int] {
	job := Job[int]{
		Handler: "echo",
		Tasks: func(yield func(int) bool) {
			for i := 0; i < tasks && yield(i); {
				i++
			}
		},
		Request: func(int, int) (Request, error) { return Request{Payload: payload}, nil },
		Done: func(_ int, reply []byte) error {
			if len(reply) != len(payload) {
				return fmt.Errorf("sent %d bytes, got %d", len(payload), len(reply))
			}
			return nil
		},
	}
	if kind == "command" {
		job.Handler = ""
		job.Request = func(int, int) (Request, error) {
			return Request{Args: []string{"cat"}, Stdin: bytes.NewReader(payload)}, nil
		}
	}
	return job
}

// BenchmarkTask times a task that sends its bytes to one worker and gets them back.
func BenchmarkTask(b *testing.B) {
	for _, kind := range []string{"handler", "command"} {
		for _, size := range []int{100, 10_000, 1_000_000, 16_000_000} {
			b.Run(fmt.Sprintf("%s/%dB", kind, size), func(b *testing.B) {
				b.SetBytes(int64(size))
				if _, err := Run(b.Context(), Settings{Max: 1}, echoJob(kind, b.N, make([]byte, size))); err != nil {
					b.Fatal(err)
				}
			})
		}
	}
}

// BenchmarkRun times a whole run of one task: starting a worker, using it and reaping it.
func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		if _, err := Run(b.Context(), Settings{Min: 1}, echoJob("handler", 1, nil)); err != nil {
			b.Fatal(err)
		}
	}
}
