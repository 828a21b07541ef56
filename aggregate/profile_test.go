package aggregate_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/reader"
)

func profileQuery(parts ...string) aggregate.Query {
	q := aggregate.Query{By: []string{"_each.name as field"}}
	for _, part := range parts {
		q.Stats = append(q.Stats, fmt.Sprintf("profile(_each.value,'%s') as %[1]s", part))
	}
	return q
}

// numbered returns so many lines, each made from its number.
func numbered(n int, format string) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, format+"\n", i)
	}
	return lines.String()
}

func TestProfilesDoNotDependOnTheCuts(t *testing.T) {
	cases := []struct{ name, text, want string }{
		{"few values", "k,v\na,1\nb,NA\na,2.5\nNA,\n", "k,text,4,,,,3\nv,number,2,1,2.5,1.75,2\n"},
		{"many numbers", "k,v\n" + numbered(3000, "a,%d") + "b,-0.25\nb,1e30\nb,-1e30\nb,0.25\n",
			"k,text,3004,,,,2\nv,number,3004,-1000000000000000000000000000000,1000000000000000000000000000000,1497.5033288948068,\n"},
		{"late text", "k,v\n" + numbered(3000, "a,%d") + "a,oops\na,NA\n", "k,text,3002,,,,1\nv,text,3002,,,,\n"},
		{"a late decimal comma", "k;v\na;1.250\n" + numbered(2000, "a;%d") + "a;0,5\n", "k,text,2002,,,,1\nv,number,2002,0,1999,999.1261238761239,\n"},
		{"no proven mark", "k;v;w\na;1.250;x\na;900;x\n", "k,text,2,,,,1\nv,number,2,,,,2\nw,text,2,,,,1\n"},
		{"times", "k,t\na,02/Jan/2026:00:00:00 +0000\na,31/Dec/2025:00:00:00 +0000\n",
			"k,text,2,,,,1\nt,time,2,31/Dec/2025:00:00:00 +0000,02/Jan/2026:00:00:00 +0000,,2\n"},
		{"many durations", "k,d\n" + numbered(2000, "a,%dms") + "a,3s\n", "d,duration,2001,0ms,3s,,\nk,text,2001,,,,1\n"},
		{"exactly the most values", "k,v\na,\n" + numbered(1000, "a,x%d"), "k,text,1001,,,,1\nv,text,1000,,,,1000\n"},
		{"one value more", "k,v\n" + numbered(1001, "a,x%d"), "k,text,1001,,,,1\nv,text,1001,,,,\n"},
		{"names that overlap", `{"e":null,"L":1}` + "\n" + numbered(3000, `{"e":{"code":7},"l":2,"v":[%d,1]}`) + `{"e":"x","e.code":9}` + "\n",
			`"""e.code""",number,1,9,9,9,1` + "\nL,number,1,1,1,1,1\ne,text,1,,,,1\ne.code,number,3000,7,7,7,1\nl,number,3000,2,2,2,1\nv,text,3000,,,,\n"},
		{"late fields", numbered(9000, `{"a":1,"n":"x%d"}`) + `{"a":3,"late":{"in":true}}` + "\n",
			"a,number,9001,1,3,1.0002221975336074,2\nlate.in,text,1,,,,1\nn,text,9000,,,,\n"},
	}
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		c := pick(random, cases...)
		plan, reading, err := prepare(profileQuery("kind", "present", "min", "max", "mean", "distinct"), []byte(c.text), reader.Options{Header: c.text[0] == 'k'})
		out := job{must(plan, err)(t), reading, []byte(c.text), false}.run(t, pick(random, kernel.Available()...), random)
		_, got, _ := strings.Cut(rendered(t, must(merge.Finish(out.partial, merge.Options{}))(t), render.CSV), "\n")
		if got != c.want {
			t.Fatalf("%s: got\n%swant\n%s", c.name, got, c.want)
		}
	})
}
