package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// Each shard is sure of its own reading, and only their merge shows that some were wrong.
func TestShardsThatContradictEachOther(t *testing.T) {
	r := newRig(t, false)
	r.worker()
	rows := func(row string) string { return strings.Repeat(row, 30_000) }
	for _, c := range []struct {
		text, stat string
		status     int
	}{
		{"k;v\n" + rows("a;1.250\n") + rows("a;2,5\n"), "sum(v)", 0},
		{"k,v\n" + rows("a,NA\n") + rows("a,1\n"), "count(v)", 0},
		{"k,v\n" + rows("a,1\n") + rows("a,NA\n") + rows("a,text\n"), "count(v)", 0},
		{"k;v\n" + rows("a;1.5\n") + rows("a;2,5\n"), "sum(v)", 1},
	} {
		args := []string{"--header", "--by", "k", "--stat", c.stat, r.put("in/a.csv", []byte(c.text))}
		client, _ := r.run(4, args...)
		r.wantLocal(client, c.status, args...)
	}
}

func TestEveryFlagReachesTheMachines(t *testing.T) {
	r := newRig(t, false)
	r.worker()
	plain := r.put("in/a.csv", table(20_000))
	framed := r.put("in/b.csv", []byte("made by hand\n"+strings.Repeat("# a comment\nh1,2\nh2,3\n", 5000)+"Total,25000\n"))
	teams := r.put("teams.csv", []byte("host,team\nh0,red\nh1,blue\n")) // outside the workers' roots
	days := r.put("in/c.csv", []byte("time,n\n"+strings.Repeat("2026-03-01T08:00:00Z,1\n2026-03-02T08:00:00Z,2\n2026-03-03T08:00:00Z,3\n", 3000)))
	for _, args := range [][]string{
		{"--join", teams, "--on", "host", "--by", "team", "--stat", "count,first(ms),last(ms),arg_max(host,ms),mode(ms)", plain},
		{"--since", "2026-03-02", "--until", "2026-03-03", "--stat", "sum(n)", days},
		{"--skip-lines", "1", "--comment", "#", "--columns", "host,ms", "--skip-last", "1", "--by", "host", "--stat", "sum(ms)", framed},
		{"--skip-lines", "1", "--comment", "#", "--columns", "host,ms", "--skip-last", "0", "--by", "host", "--stat", "sum(ms)", framed},
		{"--by", "host,bin(ms,500) as b", "--stat", "count,share(count)", "--having", "max(ms) > 499", "--per", "b", "--top", "2", "--sort", "b,count desc", "--total", plain},
		{"--by", "host,bin(ms,500) as b", "--stat", "count filter (where ms > 5)", "--pivot", "b", plain},
	} {
		client, _ := r.run(3, args...)
		r.wantLocal(client, 0, args...)
	}
}

func TestJoinedTableIsNotReplaced(t *testing.T) {
	r := newRig(t, false)
	teams := r.put("teams.txt", []byte("host,team\nh0,red\n"))
	args, overwrite := []string{"--join", teams, "--on", "host", "--by", "team", r.put("in/a.csv", table(10))}, []string{"--force", "--report", teams}
	waiting, id := r.run(1, args...)
	r.awaitText(waiting, "attach "+id)
	second, _ := r.run(1, with(args, overwrite...)...)
	for _, client := range []*process{second, r.start("rowfold-cluster", with([]string{"attach", id}, overwrite...)...)} {
		if got := r.finish(client); got.status != 2 || !strings.Contains(got.stderr, "would replace an input") {
			t.Errorf("%s: %v", client, got)
		}
	}
}

const twoQueries = `where = "ms > 1"
[hosts]
by = "host"
stat = "count, p99(ms)"
sort = "count"
top = 3
[slow]
stat = "max(ms) as worst"
fail-if = "worst > 900"
`

func accessLog(rows int) (text []byte) {
	for i := range rows {
		text = fmt.Appendf(text, "10.0.0.%d - - [01/Mar/2026:%02d:%02d:00 +0000] \"GET /items/%d HTTP/1.1\" %d %d \"-\" \"curl\"\n", i%9, i%24, i%60, i%50, 200+i%7/6*300, i)
	}
	return text
}

func TestSeveralQueriesAndOverviews(t *testing.T) {
	onEachStore(t, func(r *rig) {
		r.worker()
		r.must(os.WriteFile(r.dir+"/q.toml", []byte(twoQueries), 0o666))
		plain, log := r.put("in/a.csv", table(20_000)), r.put("in/access.log", accessLog(5000))
		for _, c := range []struct {
			status int
			args   []string
		}{
			{4, []string{"--queries", "q.toml", plain}},
			{4, []string{"--queries", "q.toml", "-o", "prometheus", plain}},
			{0, []string{"--join", r.put("teams.csv", []byte("host,team\nh0,red\n")), "--on", "host", "--by", "team", plain}},
			{0, []string{"-o", "json", plain}},
			{0, []string{r.put("in/_SUCCESS", nil), log}},
		} {
			client, _ := r.run(3, c.args...)
			r.wantLocal(client, c.status, c.args...)
		}
	})
}
