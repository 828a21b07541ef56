package worker

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/rowfold/rowfold/internal/ingest"
)

// Any bytes are refused, or are requests that encode to themselves.
func FuzzRequests(f *testing.F) {
	one := request{window: ingest.Window{Offset: 1, Length: 2, Reach: 3}, growing: true, context: "#Fields: a", name: []byte("a.csv")}
	f.Add(one.append(nil))
	f.Add(request{text: []byte("a;1\n"), setup: []byte("gob")}.append(one.append(nil)))
	f.Fuzz(func(t *testing.T, payload []byte) {
		requests, err := decodeRequests(payload)
		if err != nil {
			return
		}
		var again []byte
		for _, r := range requests {
			again = r.append(again)
		}
		if !bytes.Equal(again, payload) {
			t.Errorf("%+v encodes to %q", requests, again)
		}
	})
}

// Any bytes are refused, or are replies that the parent can act on and that survive a round trip.
func FuzzReplies(f *testing.F) {
	stopped := trouble{Stop: stoppedByRow, Rows: []badRow{{3, "cause", "caf\xe9"}}, Rejects: []byte("row\n")}
	for _, replies := range [][]reply{{{end: 9}}, {{end: 4, context: "#Fields: a"}, {trouble: stopped}}} {
		message, err := appendReplies([]byte("groups"), replies)
		must(err)
		f.Add(message, uint8(len(replies)))
	}
	f.Fuzz(func(t *testing.T, message []byte, count uint8) {
		replies, err := decodeReplies(message, int(count))
		if err != nil {
			return
		}
		for _, r := range replies {
			if r.end < 0 || r.trouble.Stop == stoppedByRow && len(r.trouble.Rows) == 0 {
				t.Fatalf("accepted %+v", r)
			}
		}
		message, err = appendReplies(bytes.Clone(replies[0].partial), replies)
		must(err)
		if again, err := decodeReplies(message, int(count)); err != nil || !reflect.DeepEqual(again, replies) {
			t.Errorf("%+v came back as %+v, %v", replies, again, err)
		}
	})
}
