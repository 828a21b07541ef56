package pool_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/worker/pool"
)

// A program would call Serve first thing in main.
func init() {
	pool.Serve("shout", func(c *pool.Call) ([]byte, error) {
		if string(c.Payload) == "fragile" && c.Attempt == 1 {
			panic("dropped it")
		}
		return bytes.ToUpper(c.Payload), nil
	})
}

// A handler runs in long-lived children. When one crashes, its task is tried again in another.
func Example() {
	summary, err := pool.Run(context.Background(), pool.Settings{Max: 1, Retries: 2}, pool.Job[string]{
		Handler: "shout",
		Tasks:   slices.Values([]string{"plain", "fragile", "sturdy"}),
		Request: func(word string, _ int) (pool.Request, error) {
			return pool.Request{Payload: []byte(word)}, nil
		},
		Done: func(word string, reply []byte) error {
			_, err := fmt.Printf("%s: %s\n", word, reply)
			return err
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Tasks, "tasks,", summary.Retries, "retry")
	// Output:
	// plain: PLAIN
	// fragile: FRAGILE
	// sturdy: STURDY
	// 3 tasks, 1 retry
}

// Without a handler, each task is a fresh command and its output is the reply.
func ExampleRun_commands() {
	_, err := pool.Run(context.Background(), pool.Settings{Max: 1}, pool.Job[string]{
		Tasks: slices.Values([]string{"ant\nbee\nbat\n", "cat\n"}),
		Request: func(text string, _ int) (pool.Request, error) {
			return pool.Request{Args: []string{"grep", "-c", "^b"}, Stdin: strings.NewReader(text), OKExit: []int{1}}, nil
		},
		Done: func(_ string, reply []byte) error {
			_, err := fmt.Printf("%s", reply)
			return err
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 2
	// 0
}

func ExampleTaskError() {
	_, err := pool.Run(context.Background(), pool.Settings{Retries: 1}, pool.Job[string]{
		Tasks:   slices.Values([]string{"false"}),
		Request: func(name string, _ int) (pool.Request, error) { return pool.Request{Args: []string{name}}, nil },
		Done:    func(string, []byte) error { return nil },
	})
	if failed, ok := errors.AsType[*pool.TaskError[string]](err); ok {
		for _, attempt := range failed.Attempts {
			fmt.Println(failed.Task, attempt.Number, attempt.Err)
		}
	}
	// Output:
	// false 1 exited with status 1
	// false 2 exited with status 1
}
