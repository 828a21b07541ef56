package pattern

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// agree checks every way of matching against package regexp.
func agree(t rapid.TB, source string, texts ...string) {
	oracle, wantErr := regexp.Compile(source)
	p, err := Compile(source)
	if (err == nil) != (wantErr == nil) {
		t.Fatalf("Compile(%q): got %v, want %v", source, err, wantErr)
	}
	if err != nil {
		return
	}
	replacer, err := p.Replacer("<$0>")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range texts {
		text := []byte(s)
		if got, want := p.Find(text), oracle.FindSubmatchIndex(text); !slices.Equal(got, want) || p.Match(text) != (want != nil) {
			t.Fatalf("%q in %q: got %v, want %v", source, text, got, want)
		}
		if got, want := p.findAll(text), slices.Concat(oracle.FindAllSubmatchIndex(text, -1)...); !slices.Equal(got, want) {
			t.Fatalf("all %q in %q: got %v, want %v", source, text, got, want)
		}
		if got, want := replaced(replacer, text), oracle.ReplaceAllString(s, "<$0>"); string(got) != want {
			t.Fatalf("replacing %q in %q: got %q, want %q", source, text, got, want)
		}
	}
}

func drawPattern(t *rapid.T, depth int) string {
	atoms := []string{
		"a", "b", "ab", " ", "1", "é", "k", `\x{fffd}`, `\x{d800}`, ".", "(?s:.)", `\d`, `\w`, `\S`, `\s`, `\W`, "[ab]", "[^a]", `[^ "]`, "[aé]", "[^é]",
		`\pL`, "(?i:k)", "(?i:ab)", "(?i:é)", "^", "$", `\b`, `\B`, "(?m:^)", "(?m:$)", "(?:)",
	}
	repeats := []string{"", "", "", "", "*", "+", "+", "?", "*?", "+?", "??", "{2}", "{0}", "{1,2}", "{0,2}?", "{2,}"}
	var source strings.Builder
	for range rapid.IntRange(1, 4).Draw(t, "links") {
		atom := rapid.SampledFrom(atoms).Draw(t, "atom")
		switch shape := rapid.IntRange(0, 5).Draw(t, "shape"); {
		case depth > 0 && shape == 4:
			atom = "(" + drawPattern(t, depth-1) + ")"
		case depth > 0 && shape == 5:
			atom = "(?:" + drawPattern(t, depth-1) + "|" + drawPattern(t, depth-1) + ")"
		}
		source.WriteString(atom + rapid.SampledFrom(repeats).Draw(t, "repeat"))
	}
	return source.String()
}

func TestAgreesWithRegexp(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "b", "ab", " ", "1", "A", "\n", `"`, "k", "é", "\u212a", "\xff", "\xa9", "\xc3", "\ufffd", "aaaa!aaaa"})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 10), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			agree(t, drawPattern(t, 2), rapid.SliceOfN(text, 10, 10).Draw(t, "texts")...)
		}
	})
}

const (
	log4j     = `^(?P<time>\S+ \S+) (?P<level>\w+) +\[(?P<thread>[^\]]+)\] (?P<logger>\S+) - (?P<msg>.*)$`
	log4jLine = "2026-03-01 08:00:00,250 INFO  [http-nio-8080-exec-7] com.example.shop.OrderService - order 81723 for Zoë took 12 ms"
)

var everyday = map[string]string{
	log4j: log4jLine,
	`^(\d{4}-\d\d-\d\d [\d:,]+) (INFO|WARN|ERROR)\s+\[(.*?)\] ([\w.]+)(?::(\d+))? - (.*)`: log4jLine,
	`took (\d+) ms`:         log4jLine,
	`(\d+(?:\.\d+){3})`:     "from 192.0.2.4 port 22",
	`(?i)bot|crawl`:         "Mozilla/5.0 (compatible; ExampleBot/2.1)",
	`\.(png|jpe?g)$`:        "/img/a.b/c.jpeg",
	`^(?:/\w+)+/(\d+)\b.*$`: "/api/v2/users/12/orders",
}

func TestEverydayPatternsNeedNoRegexp(t *testing.T) {
	for source, line := range everyday {
		agree(t, source, line)
		p, _ := Compile(source)
		text := []byte(line)
		if p.chain.find(text) != matched || testing.AllocsPerRun(10, func() { p.Find(text) }) > 0 {
			t.Errorf("%s was left to regexp, or allocated", source)
		}
	}
}

func TestEndlessBackingUpIsLeftToRegexp(t *testing.T) {
	text := strings.Repeat("a", 5000)
	for _, source := range []string{`(a+)+b`, `^a*a*a*a*a*b`, `(?:a|aa)+b`, `^(a)+$`} {
		agree(t, source, text)
		if p, _ := Compile(source); p.chain.find([]byte(text)) != unsure {
			t.Errorf("the steps of %s did not give up", source)
		}
	}
}

func TestTemplates(t *testing.T) {
	p, _ := Compile(`(?P<word>[a-z]+)(\d)?`)
	for template, want := range map[string]string{
		"$2$1": "1ab cd", "$1x": "abx cdx", "${1}0": "ab0 cd0", "$word.${word}": "ab.ab cd.cd", "$$1 $": "$1 $ $1 $", "": " ",
		"$3": `no group "3"`, "$name": `no group "name"`, "${}": "no group", `\1`: "written $1",
	} {
		r, err := p.Replacer(template)
		if err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", template, err, want)
		} else if err == nil && string(replaced(r, []byte("ab1 cd"))) != want {
			t.Errorf("%q: got %q, want %q", template, replaced(r, []byte("ab1 cd")), want)
		}
	}
}

func FuzzAgainstRegexp(f *testing.F) {
	for source, line := range everyday {
		f.Add(source, line)
	}
	f.Add(`(a|(b))*?\B.{2}[^é]+`, "abé\xffk")
	f.Fuzz(func(t *testing.T, source, text string) { agree(t, source, text) })
}

func BenchmarkLog4j(b *testing.B) {
	p, _ := Compile(log4j)
	text := []byte(log4jLine)
	for b.Loop() {
		p.Find(text)
	}
}

func replaced(r *Replacer, text []byte) []byte {
	out, _ := r.Append(nil, text, math.MaxInt)
	return out
}
