package aggregate_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/reader"
)

func randomCSV(random *rand.Rand) []byte {
	var text bytes.Buffer
	w := csv.NewWriter(&text)
	w.UseCRLF = random.IntN(4) == 0
	hosts := []string{"", "db", "web", "Web", "Ünï", "a,b", `5" pipe`, "a rather long name for a host", "NA"}
	if !w.UseCRLF {
		hosts = append(hosts, "two\nlines,1,2,3,4\n")
	}
	ids, oddEvery, badEvery := pick(random, 3, 40, 2000), pick(random, 3, 200, 1<<30), pick(random, 10, 300, 1<<30, 1<<30)
	shapes := []func() string{randomShape(random), func() string { return digits(random, 1) }}
	number := func(column int) string {
		if random.IntN(400) == 0 {
			shapes[column] = randomShape(random)
		}
		switch {
		case random.IntN(badEvery) == 0:
			return "oops"
		case random.IntN(oddEvery) == 0:
			return oddNumber(random)
		}
		return shapes[column]()
	}
	// The first rows are sound, so that what the fields hold is never in doubt.
	rows := [][]string{{"host", "id", "at", "x", "y"}}
	for range 10 {
		rows = append(rows, []string{"db", "1", "2026-03-01T12:00:00Z", "1", "2"})
	}
	for range random.IntN(pick(random, 10, 200, 2000)) {
		at := time.Date(2026, 3, 1, 0, 20*random.IntN(200), 0, 0, time.UTC).Format(time.RFC3339)
		row := []string{pick(random, hosts...), pick(random, "", "", "00") + strconv.Itoa(random.IntN(ids)), pick(random, at, at, at, at, ""), number(0), number(1)}
		if random.IntN(badEvery) == 0 {
			row[0] = "db" // a bad record of several lines would be read again from its second
			row = pick(random, row[:4], append(row, "more"))
		}
		rows = append(rows, row)
	}
	_ = w.WriteAll(rows) // a Buffer takes everything
	return text.Bytes()
}

type randomQuery struct {
	keys  []textual
	stats []statistic
	where numeric // with no text if there is no filter
	order merge.Options
}

func newRandomQuery(random *rand.Rand) (q randomQuery) {
	for range pick(random, 0, 1, 1, 2, 3) {
		q.keys = append(q.keys, randomKey(random))
	}
	if random.IntN(4) == 0 {
		q.keys = q.keys[:min(len(q.keys), 1)]
		fillable := len(q.keys) == 0 || !strings.HasPrefix(q.keys[0].text, "strftime") // not every hour is in every bucket
		q.keys, q.order.Fill = slices.Insert(q.keys, random.IntN(len(q.keys)+1), bucketKey), random.IntN(2) == 0 && fillable
	}
	for range 1 + random.IntN(4) {
		q.stats = append(q.stats, anyStatistic(random))
	}
	if random.IntN(2) == 0 {
		q.where = randomCondition(random, 2)
	}
	if random.IntN(2) == 0 {
		q.order.Sort = strconv.Itoa(1 + random.IntN(len(q.keys)+len(q.stats)))
	}
	q.order.Desc, q.order.Top = random.IntN(2) == 0, pick(random, 0, 0, 1, 7)
	return q
}

func (q randomQuery) query() aggregate.Query {
	query := aggregate.Query{Where: q.where.text}
	for _, key := range q.keys {
		query.By = append(query.By, key.text)
	}
	for _, stat := range q.stats {
		query.Stats = append(query.Stats, stat.text)
	}
	return query
}

type naiveGroup struct {
	keys  []string
	cells [][]string // by statistic
}

type naiveGroups map[string]*naiveGroup

func (groups naiveGroups) find(keys []string, stats int) *naiveGroup {
	name := strings.Join(keys, "\x00")
	if groups[name] == nil {
		groups[name] = &naiveGroup{slices.Clone(keys), make([][]string, stats)}
	}
	return groups[name]
}

// add says whether a record passed the filter, and whether it is bad.
func (q randomQuery) add(groups naiveGroups, r record) (passed, bad bool) {
	if q.where.text != "" {
		if verdict, bad := q.where.of(r); bad || verdict == nil || verdict.Sign() == 0 {
			return false, bad
		}
	}
	columns := slices.Clone(q.keys)
	for _, stat := range q.stats {
		columns = append(columns, stat.arg)
	}
	cells := make([]string, len(columns))
	for i, column := range columns {
		if cells[i], bad = column.of(r); bad {
			return false, true
		}
	}
	group := groups.find(cells[:len(q.keys)], len(q.stats))
	for i, cell := range cells[len(q.keys):] {
		if cell != "" {
			group.cells[i] = append(group.cells[i], cell)
		}
	}
	return true, false
}

func (q randomQuery) naive(text []byte) (rows [][]string, counts aggregate.Rows, badLines []int) {
	groups, reader := naiveGroups{}, csv.NewReader(bytes.NewReader(text))
	names, _ := reader.Read()
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		passed, bad := false, err != nil
		if !bad {
			r := record{}
			for i, name := range names {
				r[name] = cells[i]
			}
			passed, bad = q.add(groups, r)
		}
		switch counts.Read++; {
		case bad:
			line, _ := reader.FieldPos(0)
			badLines = append(badLines, line)
			counts.Skipped++
		case passed:
			counts.Used++
		default:
			counts.Filtered++
		}
	}
	if len(q.keys) == 0 {
		groups.find(nil, len(q.stats))
	}
	if q.order.Fill {
		q.fill(groups)
	}
	for _, group := range groups {
		row := group.keys
		for i, stat := range q.stats {
			row = append(row, stat.finish(group.cells[i]))
		}
		rows = append(rows, row)
	}
	return q.sort(rows), counts, badLines
}

func (q randomQuery) fill(groups naiveGroups) {
	column := slices.IndexFunc(q.keys, func(key textual) bool { return key.text == bucketKey.text })
	var series [][]string
	var starts []time.Time
	for _, group := range groups {
		if start, err := time.Parse(time.RFC3339, group.keys[column]); err == nil {
			series, starts = append(series, slices.Clone(group.keys)), append(starts, start)
		}
	}
	slices.SortFunc(starts, time.Time.Compare)
	for _, keys := range series {
		for start := starts[0]; !start.After(starts[len(starts)-1]); start = start.Add(bucketWidth) {
			keys[column] = start.Format(time.RFC3339)
			groups.find(keys, len(q.stats))
		}
	}
}

func (q randomQuery) sort(rows [][]string) [][]string {
	by := func(column int, desc bool) func(a, b []string) int {
		var cells []string
		for _, row := range rows {
			cells = append(cells, row[column])
		}
		cells = slices.Compact(slices.Sorted(slices.Values(cells)))
		cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
		var missing []string // NA and its like, which come after numbers in either direction
		if numbers := slices.DeleteFunc(slices.Clone(cells), isAbsent); len(numbers) > 0 && !slices.ContainsFunc(numbers, func(cell string) bool { return rat(cell) == nil }) {
			slices.SortStableFunc(numbers, func(a, b string) int { return rat(a).Cmp(rat(b)) })
			cells, missing = numbers, slices.DeleteFunc(cells, func(cell string) bool { return !isAbsent(cell) })
		}
		if desc {
			slices.Reverse(cells)
		}
		cells = append(cells, missing...)
		places := map[string]int{"": len(cells)}
		for place, cell := range cells {
			places[cell] = place
		}
		return func(a, b []string) int { return cmp.Compare(places[a[column]], places[b[column]]) }
	}
	for column := range slices.Backward(q.keys) {
		slices.SortStableFunc(rows, by(column, q.order.Desc && q.order.Sort == ""))
	}
	if column, err := strconv.Atoi(q.order.Sort); err == nil {
		slices.SortStableFunc(rows, by(column-1, q.order.Desc))
	}
	return rows[:min(len(rows), cmp.Or(q.order.Top, len(rows)))]
}

func TestQueriesEqualOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		text, q, skip := randomCSV(random), newRandomQuery(random), random.IntN(8) > 0
		t.Logf("%+v %+v", q.query(), q.order)
		want, counts, bad := q.naive(text)
		if !skip {
			bad = bad[:min(len(bad), 1)]
		}
		plan, reading, err := prepare(q.query(), text, reader.Options{})
		if err != nil {
			t.Fatal(err)
		}
		columns := reading.Facts().Columns
		for i, c := range columns { // the oracle knows what each column holds; TestLaws is for finding that out
			if c.Name == "x" || c.Name == "y" {
				columns[i] = content.Column{Name: c.Name, Seen: content.Numbers, Mark: '.', SeenAll: true}
			}
		}
		var first string
		for _, k := range kernel.Available() {
			out := job{plan, withColumns{reading, columns}, text, skip}.run(t, k, random)
			if !slices.Equal(out.bad, bad) {
				t.Fatalf("%s: bad lines %v, want %v", k, out.bad, bad)
			}
			if out.partial == nil {
				continue
			}
			result, err := merge.Finish(out.partial, q.order)
			if err != nil && strings.Contains(err.Error(), `cannot be sorted: "oops" is text`) {
				return // numbers with one word among them are not sorted by bytes
			} else if err != nil {
				t.Fatal(err)
			}
			if got := out.partial.Rows(); got != counts || result.Len() != len(want) {
				t.Fatalf("%s: %d groups of %+v, want %d of %+v", k, result.Len(), got, len(want), counts)
			}
			for row := range want {
				for column, cell := range want[row] {
					if got := result.Cell(row, column).String(); got != cell {
						t.Fatalf("%s: row %d has %q in column %d, want %q", k, row, got, column, want[row])
					}
				}
			}
			got := fmt.Sprintln(result.Columns()) + rendered(t, result, render.CSV, render.Aligned, render.Challenge)
			if first = cmp.Or(first, got); got != first {
				t.Fatalf("%s printed\n%.500s\nand the first kernel\n%.500s", k, got, first)
			}
		}
	})
}
