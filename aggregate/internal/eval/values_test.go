package eval

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/kernel"
)

func TestSizesAndInfinities(t *testing.T) {
	checkExamples(t, map[string][]string{
		"size(a)": {
			"900B→900", "20KB→20000", "20 kB→20000", "3 MiB→3145728", "1.5GB→1500000000", "512Mi→536870912", "7 bytes→7", "12→12", "-→",
			"5M→!", "5m→!", "1,5MB→!", "12E4B→!", "Inf→!",
		},
		"a > '1MB'":            {"500→false", "2000000→true", "999KB→false", "1MiB→true", "+Inf→true", "NA→", "1s→!"},
		"a > 1000":             {"2KB→true", "900B→false", "+Inf→true", "-Infinity→false", "inf→true", "NaN→", "x→!"},
		"coalesce(a, 0) > 1":   {"+Inf→true", "2KB→true", "→false", "x→!"},
		"a + 0 > 1000":         {"2KB→!", "+Inf→!"},
		"a + b >= '1KiB'":      {"1000;24→true", "1000;23→false"},
		"size(a) = '1KB'":      {"1000B→true", "1KiB→false"},
		"a = '1KB'":            {"1000→true", "1000B→true", "1KiB→false", "big→false"},
		"a < 'Infinity'":       {"1e1000→true", "+Inf→false", "-Inf→true"},
		"a = 'Inf'":            {"+Inf→true", "Infinity→true", "-Inf→false", "1→false"},
		"a < b":                {"900B;20KB→true", "500;1KB→true", "5;+Inf→true", "-Inf;Inf→true", "Infinity;Jaguar→true", "1s;1KB→!"},
		"substr(a, b + 0) = 1": {"21;2→true", "21;+Inf→!"},
	})
}

func TestNetworks(t *testing.T) {
	checkExamples(t, map[string][]string{
		"a = '10.0.0.0/8'": {
			"10.1.2.3→true", "110.1.2.3→false", "::ffff:10.0.0.1→true", "10.1.2.3:443→true", "10.0.0.0/8→true", "web→false", "::1→false", "→",
		},
		"a not in ('10.0.0.0/8', '2001:db8::/32', 'localhost', '192.0.2.1')": {
			"10.255.255.255→false", "11.0.0.0→true", "2001:db8::1→false", "[2001:db8::1]:80→false", "2001:db9::→true", "localhost→false", "192.0.2.1→false",
		},
		"a = '0.0.0.0/0'":                {"255.255.255.255→true", "::1→false"},
		"subnet(a, 24) = '192.0.2.0/24'": {"192.0.2.9→true", "192.0.3.9→false"},
		"a = b":                          {"10.1.2.3;10.0.0.0/8→true", "10.0.0.0/8;10.1.2.3→true", "11.1.2.3;10.0.0.0/8→false"},
		"a = '::ffff:10.0.0.0/104'":      {"10.1.2.3→true"},
	})
}

func TestWordsAndLevels(t *testing.T) {
	checkExamples(t, map[string][]string{
		"a >= 'warn'": {"ERROR→true", "WARNING→true", "info→false", "INF→false", "trace→false", "crit→true", "zebra→!", "40→!"},
		"a > 'INF'":   {"WRN→true", "DBG→false", "5→false"},
		"a = 'warn'":  {"warn→true", "WARNING→false"},
		"a >= 'M'":    {"Oslo→true", "Éire→true", "Infinity→false", "5%→false", "Marseille→true", "1 Mar 2026→!", "10.0.0.1→!"},
		"a < b":       {"warn;error→true", "error;warn→false", "5%;10%→!", "1.9.0;1.10.0→!", "5%;5%→false"},
	})
}

func TestEqualityWithACoarserTimeIsRefused(t *testing.T) {
	checkExamples(t, map[string][]string{
		"a = '2026-03'":                       {"2026-03-01→true", "2026-03-09→!", "2026-04-01→false", "2026-02-28→false"},
		"a != '2026-03-01'":                   {"2026-03-01T00:00:00Z→false", "2026-03-01 23:59→!", "2026-03-02→true"},
		"a = '2026-03-01 08:00:00'":           {"2026-03-01 08:00:00.5→!", "2026-03-01 08:00:01→false"},
		"a = '2026-03-01 08:00:00.0'":         {"2026-03-01 08:00:00.5→false"},
		"a = '2026'":                          {"2026→true", "2025→false", "2026-03-01→!", "2025-03-01→false"},
		"a = '14:00'":                         {"2:00 PM→true", "2026-03-01 14:00→!"},
		"time(a) in ('2026-03', '2026-05')":   {"2026-05-01→true", "2026-04-09→false", "2026-05-02→!"},
		"a in ('2026-03', '2026-03-09', 'x')": {"2026-03-09→true", "2026-03-10→!", "x→true"},
		"bucket(a, 'month') = '2026-03'":      {"2026-03-09→true", "2026-04-01→false"},
	})
}

func TestEpochsAndYears(t *testing.T) {
	checkExamples(t, map[string][]string{
		"time(a)": {
			"1772352060764.0→2026-03-01T08:01:00.764Z", "1.772352000123e+09→2026-03-01T08:00:00.123Z", "1.772352E12→2026-03-01T08:00:00Z",
			"1772352060764.5→2026-03-01T08:01:00.7645Z", "1.772352e18→2026-03-01T08:00:00Z", "1.5e3→!", "17723520607.5→!", "1e300→!",
		},
		"time(a, '%d/%m/%Y')": {"01/03/2026→2026-03-01T00:00:00Z", "01/03/26→!", "01/03/0026→0026-03-01T00:00:00Z"},
	})
}

func TestArithmeticIsRoundedOnce(t *testing.T) {
	checkExamples(t, map[string][]string{
		"floor(a / 60 * 60)":              {"20→20", "→"},
		"a / 3 + b / 3 = 1":               {"1;2→true"},
		"abs(-(a / 3)) * 3":               {"-1→1"},
		"coalesce(a / b, 0.5) * 6":        {"1;3→2", "1;0→3", "x;1→!"},
		"if(a > 0, a / b, null) * b":      {"1;3→1", "0;3→"},
		"1 / (a / b)":                     {"1;3→3", "1;0→", "0;1→"},
		"(time(a) - time(b)) / 3600 * 60": {"2026-03-01 08:20;2026-03-01 08:00→20"},
	})
}

func TestListsOfNumbers(t *testing.T) {
	var list []string
	for i := range 5000 {
		list = append(list, fmt.Sprint(2*i))
	}
	source := "a in (" + strings.Join(list, ",") + ", -1.5, 1e30, 0.00000000001)"
	checkExamples(t, map[string][]string{
		source:                 {"0→true", "9998→true", "9997→false", "4.0→true", "-1.5→true", "-2→false", "1e30→true", "1e-11→true", "NA→", "x→!"},
		"a in (1, 'x', b + 1)": {"1;5→true", "x;5→true", "6;5→true", "2;5→false", "y;5→!"},
		"a + 1 in ('2', 3)":    {"1→true", "2→true", "3→false"},
	})
	if p, _ := compile(t, source); len(p.numbers) > 3 {
		t.Errorf("the list takes %d columns", len(p.numbers))
	}
}

func TestMarksThatReplaceWrites(t *testing.T) {
	checkExamples(t, map[string][]string{
		"replace(a, ',', '.') + 0":       {"1,5→1.5", "12→12", "1,250→!"},
		"trim(replace(a, ',', '.')) < b": {"1,5;2→true", "1,250;2→!"},
		"replace(a, ' kg', '') + 0":      {"1.250 kg→1.25"},
	})
}

func TestTextInAnotherEncoding(t *testing.T) {
	const latin1 = "M\xfcnchen"
	checkExamples(t, map[string][]string{
		"a = 'München'":            {"München→true", "Bonn→false", latin1 + "→!"},
		"'münchen' != lower(a)":    {latin1 + "→!"},
		"a in ('Bonn', 'Köln')":    {latin1 + "→!"},
		"a ~ 'ü'":                  {latin1 + "→!"},
		"replace(a, 'ü', 'ue')":    {"München→Muenchen", latin1 + "→!"},
		"a = 'Bonn' or b = 'Köln'": {latin1 + ";Köln→true", "Bonn;" + latin1 + "→true"},
	})
}

func TestNestedReplaceMeetsItsLimit(t *testing.T) {
	source := "a"
	for range 20 {
		source = "replace(" + source + ", 'x', 'xxxxxxxxxxxxxxxx')"
	}
	checkExamples(t, map[string][]string{source: {"y→y", "x→!"}})
}

func TestQuotedTextThatNeedsItsSettings(t *testing.T) {
	now := time.Date(2026, 3, 1, 23, 30, 0, 0, time.UTC)
	tokyo, noon := time.FixedZone("", 9*3600), time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		source, cell, want string
		used               time.Time
	}{
		{"a > 'now'", "2026-03-01T23:30:01Z", "true", now},
		{"a < '1h ago'", "2026-03-01T22:30:00Z", "false", now},
		{"a >= 'today'", "2026-03-01T15:00:00Z", "true", noon},
		{"a >= 'Yesterday'", "2026-02-28T14:59:59Z", "false", noon},
		{"bucket(a, '1d') = 'today'", "2026-03-02 12:00", "true", noon},
		{"a = 'today'", "today", "true", noon},
		{"time('now') - time(a)", "2026-03-01T23:29:00Z", "60", now},
		{"a = '2 hours ago'", "2 hours ago", "true", time.Time{}},
		{"a in ('WARNING', 'Err')", "warn", "true", time.Time{}},
	} {
		e, _ := syntax.ParseExpr(c.source)
		p := &Program{Settings: Settings{Kernel: kernel.Portable, Zone: tokyo, Now: now, Columns: []content.Column{{Name: "a", Levels: true}}}}
		texts := p.Texts(e)
		p.Load(batchOf(p, [][]string{{c.cell}}))
		if got := string(texts().Cell(0)); got != c.want || !p.NowUsed.Equal(c.used) {
			t.Errorf("%s of %s is %s as of %v, want %s as of %v", c.source, c.cell, got, p.NowUsed, c.want, c.used)
		}
	}
}

func TestWhatHasNoOrderOrIsAlwaysTheSame(t *testing.T) {
	for source, want := range map[string]string{
		"a > '10%'": `"10%"`, "a > '$6'": `"$6"`, "a >= '03/2026'": `"03/2026"`, "a < '1.9.0'": `"1.9.0"`,
		"a < '10.0.0.0/8'": "whole network", "a = '10.0.0.0/33'": "not a network", "a = '10.0.0/8'": "not a network", "ms(a) > '1MB'": "the other side is a duration",
		"'Order Status' != 'paid'": `"Order Status"`, "lower('A b') in ('x')": `"A b"`, "3 > 100": "$3", "'a' is null": `"a"`, "'msg' ~ 'x'": `"msg"`,
	} {
		if p, _ := compile(t, source); p.Err == nil || !strings.Contains(p.Err.Msg, want) {
			t.Errorf("%s: got %v, want %q", source, p.Err, want)
		}
	}
}

func TestRoutesAndPairs(t *testing.T) {
	checkExamples(t, map[string][]string{
		"route(a)": {
			"/s/app.3fa9c2d1.js→/s/app.:id.js", "/index-BxT3k9aZ.css?v=1→/index-:id.css", "/2.a1b2c3.chunk.js.map→/2.:id.chunk.js.map", "/3fa9c2d1.png→/:id.png",
			"/i/INV-123/pdf→/i/:id/pdf", "/JIRA-7→/:id", "/INV-2026-001→/:id", "/user_1234→/:id", "/ORD12345→/:id", "/cus_9s6XKzkNRiz8i3→/:id",
			"/job-3f2b8c1e-9a4d-4e6f-8b1a-0c5d7e9f1a2b→/:id",
			"/v2/oauth2/utf-8/x86_64/sha256/v1beta1→/v2/oauth2/utf-8/x86_64/sha256/v1beta1", "/top-10-tips/ec2-instances→/top-10-tips/ec2-instances",
			"/404.html→/404.html", "/jquery-3.7.1.min.js→/jquery-3.7.1.min.js", "/icon-192x192.png→/icon-192x192.png", "/a.woff2→/a.woff2",
		},
		"kv(a, 'rt') + 0": {"slow rt=0.250→0.25", "art=1→", `rt="1→!`},
	})
}
