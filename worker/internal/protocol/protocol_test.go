package protocol

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/rowfold/rowfold/internal/source"
)

// Any bytes are refused, or are requests that survive a round trip.
func FuzzRequests(f *testing.F) {
	one := Request{Window: source.Window{Offset: 1, Length: 2, Reach: 3}, Growing: true, From: source.Boundary{Context: "#Fields: a"}, Name: "a.csv"}
	f.Add(one.Append(nil))
	f.Add(Request{Text: []byte("a;1\n"), Setup: []byte("gob")}.Append(one.Append(nil)))
	f.Fuzz(func(t *testing.T, payload []byte) {
		requests, err := DecodeRequests(payload)
		if err != nil {
			return
		}
		payload = nil
		for _, r := range requests {
			payload = r.Append(payload)
		}
		if again, err := DecodeRequests(payload); err != nil || !reflect.DeepEqual(again, requests) {
			t.Errorf("%+v came back as %+v, %v", requests, again, err)
		}
	})
}

// Any bytes are refused, or are replies that the parent can act on and that survive a round trip.
func FuzzReplies(f *testing.F) {
	stopped := Reply{Stop: StoppedByRow, Rows: []BadRow{{3, "cause", "caf\xe9"}}, Rejects: []byte("row\n")}
	for _, replies := range [][]Reply{{{End: source.Boundary{Offset: 9}}}, {{End: source.Boundary{Offset: 4, Context: "#Fields: a"}}, stopped}} {
		f.Add(AppendReplies([]byte("groups"), replies), uint8(len(replies)))
	}
	f.Fuzz(func(t *testing.T, message []byte, count uint8) {
		replies, err := DecodeReplies(message, int(count))
		if err != nil {
			return
		}
		for _, r := range replies {
			if r.End.Offset < 0 || r.Stop == StoppedByRow && len(r.Rows) == 0 {
				t.Fatalf("accepted %+v", r)
			}
		}
		message = AppendReplies(bytes.Clone(replies[0].Groups), replies)
		if again, err := DecodeReplies(message, int(count)); err != nil || !reflect.DeepEqual(again, replies) {
			t.Errorf("%+v came back as %+v, %v", replies, again, err)
		}
	})
}
