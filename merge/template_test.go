package merge_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
)

// nameOf returns a word of letters alone, and another for each number.
func nameOf(n int) string {
	return "x" + strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, fmt.Sprint(n))
}

// withNames repeats a message, with new names for each % in it.
func withNames(message string, times int) (messages []string) {
	for i := range times {
		messages = append(messages, strings.ReplaceAll(message, "%", nameOf(i)))
	}
	return messages
}

func TestTemplates(t *testing.T) {
	for _, c := range []struct {
		name     string
		messages []string
		want     string
	}{
		{"four variants", withNames("user % left", 4), "user <*> left,4"},
		{"three variants", withNames("user % left", 3), "user xg left,1|user xh left,1|user xi left,1"},
		{"repeats are no variants", append(withNames("got %", 2), withNames("got %", 2)...), "got xg,2|got xh,2"},
		{"a value is a variant", append(withNames("got %", 3), "got 17"), "got <*>,4"},
		{"the first of two words", withNames("% 7 done", 4), "xg <*> done,1|xh <*> done,1|xi <*> done,1|xj <*> done,1"},
		{"the first of three words", withNames("% is done", 4), "<*> is done,4"},
		{"units", []string{"took 3 ms", "took 2 s", "sent 5 KB", "sent 6 KB"}, "sent <*> KB,2|took <*>,2"},
		{"one fold leads to another", strings.Split("a to w,a to x,a to y,a to z,b to w,b to x,b to y,b to z,c to w,c to x,c to y,c to z,d to w,d to x,d to y,d to z", ","), "<*> to <*>,16"},
		{"two names at once", withNames("user % joined % today", 32), "user <*> joined <*> today,32"},
		{"two names in a row", withNames("user % % left", 1000), "user <*> left,1000"},
		{"many names beside fixed words", append(withNames("user % left", 1000), "user quota exceeded"), "user <*> left,1000|user quota exceeded,1"},
		{"other scripts", withNames("用户：%，登录失败", 4), "用户：<*>，登录失败,4"},
		{"no message", []string{"", " ", "up"}, "up,1|,2"},
	} {
		text := "n,msg\n1," + strings.Join(c.messages, "\n1,") + "\n"
		got, err := asCSV(fold(t, aggregate.Query{By: []string{"template(msg) as t"}}, text), merge.Options{})
		if want := "t,count|" + c.want; got != want {
			t.Errorf("%s: got %s (%v), want %s", c.name, got, err, want)
		}
	}
}

func TestTemplateIsOnlyAWholeKey(t *testing.T) {
	for _, q := range []aggregate.Query{
		{By: []string{"upper(template(msg))"}},
		{By: []string{"template(template(msg))"}},
		{By: []string{"template(msg)"}, Where: "template(msg) = 'up'"},
		{By: []string{"template(msg)"}, Stats: []string{"distinct(template(msg))"}},
		{Stats: []string{"template(first(msg))"}},
	} {
		if _, err := aggregate.Compile(q, nil); !errors.Is(err, aggregate.ErrQuery) || !strings.Contains(err.Error(), "must be a whole key") {
			t.Errorf("%+v: got %v", q, err)
		}
	}
}

// The column known holds each row's template, so grouping by it must give the same result.
func TestTemplatesHaveExactStatistics(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	kinds := []string{"user <*> left", "no route from <*> to <*>", "disk is full", "job <*> of queue <*> failed"}
	texts := make([]string, 4)
	for i := range texts {
		text := []byte("at,zone,x,known,msg\n")
		for range 5000 {
			known := kinds[random.IntN(len(kinds))]
			message := strings.Replace(strings.Replace(known, "<*>", nameOf(random.IntN(1e6)), 1), "<*>", nameOf(random.IntN(50)), 1)
			text = fmt.Appendf(text, "2026-03-01T%02d:00:00Z,%d,%d,%s,%s\n", random.IntN(24), random.IntN(3), random.IntN(1e4), known, message)
		}
		texts[i] = string(text)
	}
	for _, c := range []struct {
		by, stats string
		options   merge.Options
	}{
		{"% as t", "count,mean(x),p90(x),distinct(x),distinct(msg),first(msg),last(msg),mode(x),arg_max(msg,x)", merge.Options{Total: true}},
		{"bucket(at,'1h'),% as t,zone", "share(count),median(x)", merge.Options{Per: "t", Sort: "median(x) desc", Top: 3, Having: "t ~ '<.> left' or count > 70"}},
		{"% as t,zone,% as again", "distinct(x)", merge.Options{Pivot: "zone", Total: true}},
	} {
		result := func(key string, memory int64) string {
			merger := merge.Merger{Memory: memory, TempDir: t.TempDir()}
			defer merger.Close()
			q := withHaving(aggregate.Query{By: []string{strings.ReplaceAll(c.by, "%", key)}, Stats: []string{c.stats}}, c.options.Having)
			for _, text := range texts {
				if err := merger.Add(fold(t, q, text)); err != nil {
					t.Fatal(err)
				}
			}
			all := merger.Subtotal()
			got, err := asCSV(all, c.options)
			if left, _ := os.ReadDir(merger.TempDir); err != nil || len(left) > 0 || (all.Spilled() > 0) != (memory > 0) {
				t.Fatalf("by %s: %v; %d bytes spilled, and %v is left", c.by, err, all.Spilled(), left)
			}
			return got
		}
		want := result("known", 0)
		for _, memory := range []int64{0, 256 << 10} {
			if got := result("template(msg)", memory); got != want {
				t.Errorf("by %s in %d bytes: got\n%s\nwant\n%s", c.by, memory, got, want)
			}
		}
	}
}

func TestTemplatesDependOnNoOrderOrCuts(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "b", "c", "d", "é", "7", "ms", "s"})
	row := rapid.Custom(func(t *rapid.T) string {
		message := "got " + strings.Join(rapid.SliceOfN(word, 1, 3).Draw(t, "words"), " ")
		return fmt.Sprintf("%d,%s\n", rapid.IntRange(0, 3).Draw(t, "x"), message)
	})
	q := aggregate.Query{By: []string{"template(msg)"}, Stats: []string{"count,median(x),distinct(msg)"}}
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(row, 20, 120).Draw(t, "rows")
		want, err := asCSV(fold(t, q, "x,msg\n"+strings.Join(rows, "")), merge.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var merger merge.Merger
		defer merger.Close()
		for rest := rapid.Permutation(rows).Draw(t, "order"); len(rest) > 0; {
			n := rapid.IntRange(min(10, len(rest)), len(rest)).Draw(t, "cut")
			name := fmt.Sprint(len(rest))
			if err := merger.Read(name, bytes.NewReader(save(t, q, name, "x,msg\n"+strings.Join(rest[:n], "")))); err != nil {
				t.Fatal(err)
			}
			rest = rest[n:]
			if got, err := asCSV(merger.Subtotal(), merge.Options{}); err != nil || len(rest) == 0 && got != want { // finishing early must leave no trace
				t.Fatalf("got %s (%v), want %s", got, err, want)
			}
		}
	})
}
