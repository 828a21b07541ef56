package exactjson

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type embedded struct{ Inner string }

type sample struct {
	embedded
	Text    string
	List    []string
	Pair    [2]string
	Pointer *embedded
	Map     map[string][]string
	Bytes   []byte
}

func newSample(text string) sample {
	return sample{embedded{text}, text, []string{text}, [2]string{text}, &embedded{text}, map[string][]string{text: {text}}, []byte("!" + text)}
}

func TestEveryStringComesBack(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "é", "\xe9", "\xff", "\xf4\x8f", "\xbf", "\ufffd", "\U0010ffe9", "\U0010ff7f", "\xed\xa0\x80", `\`, "\x00"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		sent, got := newSample(text), sample{}
		data, err := Marshal(sent)
		if err == nil {
			err = Unmarshal(data, &got)
		}
		if want := newSample(text); err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(sent, want) {
			t.Fatalf("%+q became %s, and then %#v: %v", text, data, got, err)
		}
	})
}

func TestWhatWouldBeDroppedIsRefused(t *testing.T) {
	for _, data := range []string{`{"Later": 1}`, `{"Pointer": {"Later": 1}}`, `{} {}`} {
		if Unmarshal([]byte(data), new(sample)) == nil {
			t.Errorf("%s was accepted", data)
		}
	}
}
