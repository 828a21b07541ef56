package template

import (
	"bytes"
	"testing"
)

// Each message is as the mask leaves it, with 0 for every word that had a digit.
var normalized = []struct{ masked, want string }{
	{"", ""},
	{" \t a \r\n b\x00c\u00a0 ", "a b c"},
	{"took 0 ms, id=0", "took <*> ms, id=<*>"},
	{"delete 0 0 0, 0,0 at 0:0:0", "delete <*> at <*>"},
	{"worker 0: 0 jobs", "worker <*>: <*> jobs"},
	{"at Tue Jul  0 0:0:0 0 and Monday, 0 March 0, in May or June", "at <*> and <*>, in May or June"},
	{"key a+0%b#c", "key <*>"},
	{"open /etc/hosts ./run ~/x src/main.go a/b/c C:\\a\\b", "open <*> C:<*>"},
	{"I/O error on read/write of /", "I/O error on read/write of /"},
	{"mail ann@example at db.internal. or @all", "mail <*> at <*> or @all"},
	{"java.io.IOException: wait... done.", "java.io.IOException: wait... done."},
	{"get https://example.org/a?b=c,d (http:0:0?x=y) s:0", "get <*> (<*>) s:<*>"},
	{"mask ffffffff faded", "mask <*> faded"},
	{"mac 0:ff:0:ab:0:cd, ip 0::abcd, add:0, a::b", "mac <*>, ip <*>, add:<*>, a::b"},
	{"from 0 () in main()", "from <*> (<*>) in main()"},
	{"用户0登录/失败/超时，0", "用户<*>登录/失败/超时，<*>"},
	{"bad \xff\xfe 0", "bad \xff\xfe <*>"},
}

func TestNormalize(t *testing.T) {
	for _, c := range normalized {
		if got := appendShown(nil, normalize(nil, []byte(c.masked))); string(got) != c.want {
			t.Errorf("%q became %q, want %q", c.masked, got, c.want)
		}
	}
}

// Folding needs every word of a normalized message to come out and go back in again.
func FuzzNormalize(f *testing.F) {
	for _, c := range normalized {
		f.Add([]byte(c.masked))
	}
	f.Fuzz(func(t *testing.T, masked []byte) {
		message := normalize(nil, masked)
		if bytes.ContainsFunc(message, func(r rune) bool { return r != ' ' && isBlank(r) }) {
			t.Fatalf("%q has a control character", message)
		}
		words := countWords(message)
		for place := range min(words, mostPlaces) {
			g := readGapped(appendGapped(nil, message, place))
			if whole := bytes.Join([][]byte{g.before, g.word, g.after}, nil); len(g.word) == 0 || !bytes.Equal(whole, message) {
				t.Fatalf("word %d of %q is %q, and gives back %q", place, message, g.word, whole)
			}
			if folded := bytes.Join([][]byte{g.before, {value}, g.after}, nil); countWords(folded) != words {
				t.Fatalf("%q has another number of words than %q", folded, message)
			}
		}
	})
}
