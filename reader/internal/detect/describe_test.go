package detect_test

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/detect"
)

func TestDescribeAllocatesInProportionToItsInput(t *testing.T) {
	var names, members []string
	for i := range 100_000 {
		names, members = append(names, "c"+strconv.Itoa(i)), append(members, `"m`+strconv.Itoa(i)+`":1`)
	}
	nest := func(inside string) string {
		return strings.Repeat(`{"bbbbbbbb":`, 990) + inside + strings.Repeat("}", 990) + "\n"
	}
	for name, c := range map[string]struct {
		text   string
		fields int
	}{
		"deep":          {nest("1"), 1},
		"wide table":    {strings.Join(names, ",") + "\n" + strings.Repeat("1,", len(names)-1) + "1\n", 1000},
		"wide JSON":     {"{" + strings.Join(members, ",") + "}\n", 1000},
		"deep and wide": {nest("{" + strings.Join(members[:2000], ",") + "}"), 0},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		d, err := detect.Describe(detect.Preview{Name: "in", Head: []byte(c.text), Whole: true}, source.Options{})
		runtime.ReadMemStats(&after)
		if err != nil || len(d.Fields) == 0 || c.fields > 0 && len(d.Fields) != c.fields || d.More != (name != "deep") || d.Fields[0].Present != 1 {
			t.Errorf("%s: got %d fields, %v", name, len(d.Fields), err)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 48<<20+200*uint64(len(c.text)) {
			t.Errorf("%s: %d bytes took %d", name, len(c.text), allocated)
		}
	}
}
