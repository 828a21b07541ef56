package aggregate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
)

func expectCount(t *testing.T, want, where, text string) {
	t.Helper()
	expectAnswer(t, want, aggregate.Query{Stats: []string{"count"}, Where: where}, merge.Options{}, text)
}

func TestBytesOrderTextOnlyWhereNoOtherOrderDisagrees(t *testing.T) {
	for _, c := range [][3]string{
		{"Mar", "Jan|Apr", "!months"}, {"March", "DECEMBER", "!months"}, {"Wed", "Thu", "!days"}, {"Mon", "Sun", "!days"}, {"high", "low", "!priorities"},
		{"High", "Very High|Low", "!priorities"}, {"M", "S|L", "!sizes"}, {"medium", "x-large|small", "!sizes"}, {"silver", "gold", "!tiers"},
		{"ORD-50", "ORD-100", "!extract("}, {"ORD-50", "ORD-7", "!extract("}, {"ORD-50", "ORD-050", "!extract("}, {"go1.9", "go1.10", "!extract("}, {"a1-b9", "a1-b10", "!extract("},

		{"M", "Alice|Mary|Sam|Zoe|May", "4"}, {"May", "Alice|Zoe|May", "2"}, {"ORD-050", "ORD-007|ORD-100|PO-1", "2"}, {"Mar", "Jan|May|Oct", "2"}, {"ORD", "ORD-9|ORD-10", "2"},
	} {
		bound, text, want := "'"+c[0]+"'", columnOf(c[1]), c[2]
		expectCount(t, want, "v >= "+bound, text)
		expectCount(t, want, "v >= "+bound+" || substr(v, 99)", text) // as between two fields
		if want[0] == '!' {
			expectAnswer(t, want, aggregate.Query{By: []string{"v"}}, merge.Options{Having: "v >= " + bound}, text)
		}
	}
	expectCount(t, "1", "substr(v, 1, 1) >= 'M'", columnOf("Sam|Lea"))
}

func TestSortsThatWouldMisleadAreRefused(t *testing.T) {
	q, all, top := aggregate.Query{By: []string{"v"}}, merge.Options{Sort: "v"}, merge.Options{Sort: "v desc", Top: 1}
	for _, c := range []struct {
		cells string
		o     merge.Options
		want  string
	}{
		{"Jan|Feb|Mar", top, "!months"}, {"Jan|Feb|Mar|Unknown", top, "!months"}, {"low|high", top, "!priorities"}, {"S|M|L|2XL", top, "!sizes"},
		{"Jan|Feb", all, "Feb,1|Jan,1"}, {"low|high", merge.Options{Top: 2}, "high,1|low,1"}, {"low|high", merge.Options{Top: 1}, "!priorities"},
		{"5%|10%", merge.Options{Top: 2}, "10%,1|5%,1"}, {"5%|10%", merge.Options{Top: 1}, "!figures"}, {"5%|10%", merge.Options{Sort: "v", Top: 2}, "!figures"},
		{"ORD-99|ORD-100", merge.Options{Sort: "v", Top: 2}, "ORD-100,1|ORD-99,1"},
		{"WARNING|ERROR|CRITICAL", top, "!levels"}, {"WARNING|ERROR", all, "ERROR,1|WARNING,1"}, {"INFO|WARN|WARNING", top, "WARNING,1"},
		{"250m|2|500m|1", top, "!several kinds"}, {"250m|1500m|0", top, "1500m,1"},
		{"Jan|Feb", merge.Options{}, "Feb,1|Jan,1"}, {"May|April|June|Ann|Zoe", top, "Zoe,1"}, {"M|F", all, "F,1|M,1"},

		{"10|9|abc", top, `!"abc" is text`}, {"10|9|100|TBD|pending", top, "!--null"}, {"10|9|100|7|a|b|c|d", top, "!--null"}, {"10s|9s|slow", top, "!--null"},
		{"10|9|100|7|8|6|5|TBD|pending", all, "!--null"}, {"10|9|n/a", top, "10,1"}, {"10|9|ann|bob|eve", top, "eve,1"}, {"10|20|abc", top, "abc,1"},

		{"ORD-99|ORD-100", top, "!extract("}, {"ORD-099|ORD-100", top, "ORD-100,1"}, {"web-9|db-10", top, "web-9,1"}, {"web-9|web-10", merge.Options{Top: 1}, "web-10,1"},
		{"1|10|9|unknown|other", all, "!--null"}, {"0|12 (3m ago)|2 (5h ago)", all, "!figures"}, {"9 days 02:00:00|10 days 01:00:00|03:00:00", top, "!figures"},
		{"PT9M|PT10M|PT1H", top, "!figures"}, {"P1|P2", top, "P2,1"}, {"01.2026|12.2025", all, "!'%m.%Y'"}, {"1.2026|12.2025", top, "12.2025,1"},
		{"0.007|5.009|0.5, 0.25", all, `!"0.5, 0.25"`},
	} {
		expectAnswer(t, c.want, q, c.o, columnOf(c.cells))
	}
}

func TestAScaleIsRefusedOnlyWhereItDecidesTheCut(t *testing.T) {
	const text = "prio,team\nlow,a\nlow,a\nlow,a\nlow,b\nhigh,a\nhigh,a\nhigh,b\n"
	for o, want := range map[merge.Options]string{
		{Sort: "1,count desc", Top: 1, Per: "prio"}:   "high,a,2|low,a,3",
		{Sort: "count desc,prio"}:                     "low,a,3|high,a,2|high,b,1|low,b,1",
		{Sort: "count desc,prio", Top: 2}:             "low,a,3|high,a,2",
		{Sort: "count desc,prio", Top: 3}:             "!priorities",
		{Sort: "team,prio desc", Top: 1, Per: "team"}: "!priorities",
		{Sort: "team,prio desc", Top: 2, Per: "team"}: "low,a,3|high,a,2|low,b,1|high,b,1",
	} {
		expectAnswer(t, want, aggregate.Query{By: []string{"prio,team"}}, o, text)
	}
}

func TestMinutesAreNotTakenForHours(t *testing.T) {
	for _, c := range [][3]string{
		{"v > '10:00'", "1:02:03", "!'0:10:00'"}, {"v > '1:00:00'", "25:10", "!hours or minutes"}, {"v > '01:00:00'", "25:10", "!hours or minutes"},
		{"v > '10:00' || substr(v, 99)", "1:02:03", "!hours or minutes"},
		{"v > '10:00'", "09:15:00|14:02:03|9:30|1:02:03 PM|0:05:00", "2"}, {"v > '0:10:00'", "1:02:03|0:09:00", "1"}, {"v > '10:00:00'", "1:02:03|11:00", "1"},
	} {
		expectCount(t, c[2], c[0], columnOf(c[1]))
	}
}

func TestAYearIsNotSilentlyUnequalToItsEpochs(t *testing.T) {
	for _, where := range []string{"v = '2026'", "v != '2026'", "v in ('2025', '2026')"} {
		expectCount(t, "!bucket(x, 'year')", where, columnOf("1772352000"))
		expectCount(t, "!bucket(x, 'year')", where, columnOf("1772352000123"))
	}
	expectCount(t, "1", "v = '2026'", columnOf("2026|1672352000|5551234567|12345678901"))
}

func TestAMemberOfNestedJSONIsNotSilentlyUnequal(t *testing.T) {
	for _, c := range [][3]string{
		{"v != 'x'", `["x","y"]`, "!x[0]"}, {"v = 'x'", `{"name": "x"}`, "!x[0]"}, {"lower(v) in ('x', 'z')", `["X"]`, "!x[0]"}, {"v = '7'", `[7]`, "!x[0]"},
		{"v != 'x'", `["xy"]`, "1"}, {"v != 'x'", `"[x]"`, "1"}, {"v != 'x'", `"[\"x\"]"`, "1"}, {"v = '[]'", `[]`, "1"}, {"v[0] = 'x'", `["x"]`, "1"}, {`v ~ '"x"'`, `["x"]`, "1"},
	} {
		expectCount(t, c[2], c[0], `{"v":`+c[1]+"}\n")
	}
}

func TestLengthOfAJSONArrayCountsItsElements(t *testing.T) {
	for cell, want := range map[string]string{`[]`: "0", `["a,b", [1, 2], {"p": 1}]`: "3", `"[1,2]"`: "5", `"[\"a\"]"`: "5"} {
		expectAnswer(t, want, aggregate.Query{Stats: []string{"sum(length(v))"}}, merge.Options{}, `{"v":`+cell+"}\n")
	}
}

func TestDigitsThatMayBeAnAmountOrACode(t *testing.T) {
	for _, c := range [][3]string{
		{"v = '1.1'", "1.1|1.10", "1"},
		{"v = '1.10'", "1.10|1.100.2|1.20", "1"}, {"v in ('1.1', '1.10')", "1.1|1.10", "2"}, {"v = '007'", "7|007|7.0", "1"}, {"v = '7'", "007|70|7", "1"},
	} {
		expectCount(t, c[2], c[0], columnOf(c[1]))
	}
	for key, want := range map[string]string{"coalesce(v, 0)": "!leading zero", "coalesce(v, '0')": "0,1|02134,1", "coalesce(v + 0, 0)": "0,1|2134,1", "if(id = 2, v, 5)": "5,1|,1"} {
		expectAnswer(t, want, aggregate.Query{By: []string{key}}, merge.Options{}, columnOf("02134|"))
	}
}

func TestCountInAConditionIsNotTakenForAFieldOfThatName(t *testing.T) {
	const text = "name,count\na,5\na,2\nb,1\n"
	for having, want := range map[string]string{"count > 1": "!count()", "count() > 1": "a,7", `sum("count") > 4`: "a,7"} {
		q := aggregate.Query{By: []string{"name"}, Stats: []string{"sum(count)"}, Unprinted: []string{having}}
		expectAnswer(t, want, q, merge.Options{Having: having}, text)
	}
}

func TestAnExtremeMeetsATimeEvenWithNoRows(t *testing.T) {
	q := aggregate.Query{Stats: []string{"count, max(v) > '2026-03-01'"}}
	for text, want := range map[string]string{"id,v\n": "0,", columnOf("2026-03-02"): "1,true", columnOf("1772452000"): "1,true", columnOf("5"): "!time"} {
		expectAnswer(t, want, q, merge.Options{}, text)
	}
}

func TestAnUnreadableAddressIsNotOutside(t *testing.T) {
	table := filepath.Join(t.TempDir(), "nets.csv")
	if err := os.WriteFile(table, []byte("net,team\n10.0.0.0/8,shop\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for cells, want := range map[string]string{
		"10.1.1.1|10.1.1.1:80|10.0.0.5/24|10.0.0.5/32|10.0.0.0/8|11.0.0.1|11.0.0.0/16|web": "5",
		"10.1.1.1, 8.8.8.8": "!not one IP", "10.1.1.1.443": "!not one IP", "010.001.001.001": "!not one IP", "10.2.0.0/16": "!inside",
	} {
		expectCount(t, want, "v = '10.0.0.0/8'", columnOf(cells))
		expectCount(t, want, "v = '10.0.0.0/8' || substr(v, 99)", columnOf(cells))
		expectAnswer(t, want, aggregate.Query{Stats: []string{"count(team)"}, Join: table, On: "v=net"}, merge.Options{}, columnOf(cells))
	}
}

func TestStatisticsDivideLastThroughChoices(t *testing.T) {
	q := aggregate.Query{Stats: []string{"abs(mean(v)) * 3, coalesce(mean(v), 0) * 3, sum(v) / 1000 * 1000"}}
	expectAnswer(t, "1,1,1", q, merge.Options{}, columnOf("1|0|0"))
}
