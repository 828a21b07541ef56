package shards

import (
	"bytes"
	"encoding/gob"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rowfold/rowfold/worker"
)

// notCarried are the fields of a worker.Job that each machine sets for itself. Any
// other must come through the manifest, down to the last field of each struct.
var notCarried = []string{
	"Inputs", "Pinned", "Shard", "Unsaved", "TempDir", "Rejects", "Print", "Progress", "Trace", "opaque",
	"Default", "Read.Stdin", "Read.FindObjects", "Pool.Command", "Pool.Env", "Pool.Logger",
}

// eachLeaf visits every value in v that has no fields or elements, and makes room
// for one wherever a pointer, a slice or a map has none.
func eachLeaf(path string, v reflect.Value, visit func(path string, leaf reflect.Value)) {
	switch kind := v.Kind(); {
	case slices.Contains(notCarried, path), path == "Query.Several.Several": // queries nest only once
	case kind == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]():
		for field, value := range v.Fields() {
			eachLeaf(strings.TrimPrefix(path+"."+field.Name, "."), value, visit)
		}
	case kind == reflect.Pointer && v.CanSet():
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		eachLeaf(path, v.Elem(), visit)
	case kind == reflect.Slice && v.CanSet():
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		eachLeaf(path, v.Index(0), visit)
	case kind == reflect.Map && v.CanSet():
		key, value := reflect.Zero(v.Type().Key()), reflect.New(v.Type().Elem()).Elem()
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		} else {
			value.Set(v.MapIndex(key))
		}
		eachLeaf(path, value, visit)
		v.SetMapIndex(key, value)
	default:
		visit(path, v)
	}
}

func TestManifestCarriesTheWholeJob(t *testing.T) {
	var sent worker.Job
	want := map[string]reflect.Value{}
	eachLeaf("", reflect.ValueOf(&sent).Elem(), func(path string, leaf reflect.Value) {
		samples := []any{"caf\xe9 " + path, 1, true, time.Unix(1e9, 1).UTC()}
		if leaf.Kind() != reflect.String {
			samples = samples[1:]
		}
		i := slices.IndexFunc(samples, func(sample any) bool { return reflect.ValueOf(sample).CanConvert(leaf.Type()) })
		if i < 0 || !leaf.CanSet() || leaf.Kind() == reflect.Interface {
			t.Errorf("Job.%s is not plain data: make it so, or list it in notCarried", path)
			return
		}
		leaf.Set(reflect.ValueOf(samples[i]).Convert(leaf.Type()))
		want[path] = leaf
	})

	data, err := newManifest(sent, nil).encode()
	if err != nil {
		t.Fatal(err)
	}
	m, err := decodeManifest(data)
	if err != nil {
		t.Fatal(err)
	}
	got := m.job(t.Context(), nil)
	eachLeaf("", reflect.ValueOf(&got).Elem(), func(path string, leaf reflect.Value) {
		if sent, ok := want[path]; ok && !leaf.Equal(sent) {
			t.Errorf("Job.%s is not carried: %#v arrives as %#v", path, sent, leaf)
		}
	})
}

func TestManifestOfAnotherReleaseIsRefused(t *testing.T) {
	var first bytes.Buffer
	if err := gob.NewEncoder(&first).Encode(struct{ Shards int }{1}); err != nil {
		t.Fatal(err)
	}
	for _, data := range []string{first.String(), `{"Version": 2}`, `{"Version": 4}`, `{"Shards": 1}`, `{"Version": 3, "Later": 1}`, `{"Version": 3, "Query": {"later": 1}}`} {
		if _, err := decodeManifest([]byte(data)); !errors.Is(err, errRelease) {
			t.Errorf("%q: %v", data, err)
		}
	}
}
