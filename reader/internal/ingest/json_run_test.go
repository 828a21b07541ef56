package ingest

import (
	"strings"
	"testing"

	"golang.org/x/text/transform"
)

func TestJSONRuns(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":1}{"a":2}`:                      "{\"a\":1}\n{\"a\":2}\n",
		`{"a":"}{\"}{\\"} {"a":{"b":[{}]}}{}`: `{"a":"}{\"}{\\"}` + "\n{\"a\":{\"b\":[{}]}}\n{}\n",
		"{}{\"a\":\"\n{}\r\n\n{}{":            "{}\n{\"a\":\"\n{}\n\n{}\n{",
		"{\"a\":1}\n{\"a\":1}{\"a\":2}":       "",
		"{\"a\":1}\t{\"b\":2}\n":              "",
		`{"a":1}{"b":2};5`:                    "",
		"{x}{y}\n":                            "",
	} {
		var got string
		if startsWithJSONRun([]byte(text)) {
			got, _, _ = transform.String(new(jsonRunCutter), text)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestJSONRunMayBeLongerThanAnyLine(t *testing.T) {
	const object, objects = `{"a":"0123456789"}`, 500_000
	in, err := InMemory("run", []byte(strings.Repeat(object, objects))).Open(Options{Memory: 32 << 20})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	if text, err := in.Text(0, 20*objects); string(text) != strings.Repeat(object+"\n", objects) {
		t.Errorf("got %d bytes, %v", len(text), err)
	}
}
