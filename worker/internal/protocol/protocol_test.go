package protocol

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/rowfold/rowfold/internal/source"
)

// Any bytes are refused, or are requests that survive a round trip.
func FuzzRequests(f *testing.F) {
	one := Request{Window: source.Window{Offset: 1, Length: 2, Reach: 3}, Growing: true, From: source.Boundary{Context: "#Fields: a"}, Name: "a.csv"}
	f.Add(Task{}.Encode(nil))
	f.Add(Task{MayKeep: true, Requests: []Request{one, {Text: []byte("a;1\n"), Reading: []byte("gob")}}}.Encode(nil))
	f.Fuzz(func(t *testing.T, payload []byte) {
		task, err := DecodeTask(payload)
		if err != nil {
			return
		}
		if again, err := DecodeTask(task.Encode(nil)); err != nil || !reflect.DeepEqual(again, task) {
			t.Errorf("%+v came back as %+v, %v", task, again, err)
		}
	})
}

// Any bytes are refused, or are replies that the parent can act on and that survive a round trip.
func FuzzReplies(f *testing.F) {
	stopped := Reply{Stop: StoppedByRow, Rows: []BadRow{{3, "cause", "caf\xe9"}}, Rejects: []byte("row\n")}
	printed := Reply{End: source.Boundary{Offset: 4, Context: "#Fields: a"}, Printed: []byte("a\nb\n"), Ends: []int{2, 4}}
	f.Add(Answer{Replies: []Reply{{End: source.Boundary{Offset: 9}}}, Kept: true}.Encode(), uint8(1))
	f.Add(Answer{Replies: []Reply{printed, stopped}, Groups: []byte("groups")}.Encode(), uint8(2))
	f.Fuzz(func(t *testing.T, message []byte, count uint8) {
		answer, err := DecodeAnswer(message, int(count))
		if err != nil {
			return
		}
		for _, r := range answer.Replies {
			if r.End.Offset < 0 || r.Stop == StoppedByRow && len(r.Rows) == 0 || slices.Max(append(r.Ends, 0)) > len(r.Printed) {
				t.Fatalf("accepted %+v", r)
			}
		}
		answer.Groups = bytes.Clone(answer.Groups)
		if again, err := DecodeAnswer(answer.Encode(), int(count)); err != nil || !reflect.DeepEqual(again, answer) {
			t.Errorf("%+v came back as %+v, %v", answer, again, err)
		}
	})
}
