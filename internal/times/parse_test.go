package times

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (t Instant) utc() string { return time.Unix(t.Sec, int64(t.Nanos)).UTC().Format(time.RFC3339Nano) }

func TestParse(t *testing.T) {
	p := NewParser(must(LoadZone("Europe/Berlin")))
	for want, texts := range map[string][]string{
		"2026-03-01T08:00:00Z": {
			"2026-03-01T08:00:00Z", "2026-03-01t08:00:00z", "2026-03-01 09:00:00", "2026-03-01T09:00", " 2026-3-1 9:00 ",
			"2026-03-01T10:00:00+02:00", "2026-03-01T10:00:00+0200", "2026-03-01 10:00:00+02", "2026-03-01T02:30-05:30",
			"2026-03-01 08:00:00 UTC", "2026-03-01 08:00:00 +0000 UTC", "2026-03-01 11:00:00 +0300 +03 m=+0.25",
			"2026-03-01 09:00:00 CET", "2026-03-01T09:00:00+01:00[Europe/Paris]", "2026/03/01 09:00:00",
			"01.03.2026 09:00", "1.3.2026, 9:00:00", "1 Mar 2026 9:00 am", "March 1st, 2026 at 9\u202fAM", "01-MAR-2026 09:00",
			"Mar. 1, 2026, 9:00 a.m.", "Sun, 01 Mar 2026 08:00:00 GMT", "Sunday, 1 March 2026 8:00 PM +1200",
			"Sun Mar  1 09:00:00 2026", "Sun Mar  1 08:00:00 UTC 2026", "Sun Mar 1 03:00:00 2026 -0500",
			"Sun Mar 01 2026 09:00:00 GMT+0100 (Central European Standard Time)",
			"01/Mar/2026:01:00:00 -0700", "[01/Mar/2026:08:00:00 +0000]", "01/Mar/2026:09:00:00",
			"20260301T080000Z", "20260301T0900", "2026-03-01T07:59:60Z", "2026-Mar-01 09:00", "2026/03/01 - 09:00:00",
			"1772352000", "1772352000000", "1772352000000000", "1772352000000000000", " 1772352000.0",
		},
		"2026-03-01T08:00:00.25Z":        {"2026-03-01 09:00:00,250", "1772352000.25", "1772352000250", "20260301T080000.25Z"},
		"2026-03-01T08:00:00.123456789Z": {"2026-03-01T08:00:00.1234567899Z", "1772352000123456789", "1772352000.1234567899"},
		"2026-02-28T23:00:00Z":           {"2026-03-01", "2026/03/01", "01.03.2026", "March 1, 2026", "2026-02-28 24:00", "1 Mar 2026 12:00 AM"},
		"2001-09-09T01:46:39Z":           {"999999999"},
		"0001-01-01T00:00:00Z":           {"0001-01-01T00:00:00Z"},
		"2026-03-29T01:30:00Z":           {"2026-03-29 02:30:00"},                             // skipped
		"2026-10-25T00:30:00Z":           {"2026-10-25 02:30:00", "2026-10-25 02:30:00 CEST"}, // repeated
		"2026-10-25T01:30:00Z":           {"2026-10-25 02:30:00 CET"},
	} {
		for _, text := range texts {
			if got, err := p.Parse([]byte(text)); err != nil || got.utc() != want {
				t.Errorf("Parse(%q) = %s, %v; want %s", text, got.utc(), err, want)
			}
		}
	}
}

func TestParseRefuses(t *testing.T) {
	p := NewParser(time.UTC)
	for want, texts := range map[string][]string{
		"time(x, '%d/%m/%Y') or time(x, '%m/%d/%Y')": {"01/02/2026"},
		"with time(x, '%m-%d-%Y %I:%M %p')":          {"12-31-2026 8:05 PM"},
		"two-digit year":                             {"01-Mar-26", "01.03.26"},
		"no year":                                    {"Mar  1 08:00:00"},
		"time(x, '%Y%m%d')":                          {"20260301"},
		"count of days":                              {"46076", "46109.4402777778"},
		"--tz":                                       {"2026-03-01 08:00:00 CST", "Sun Mar 1 08:00:00 IST 2026"},
		"no such date":                               {"2026-02-29", "2026-13-01", "0000-01-01", "2026-03-01T25:00:00Z", "2026-03-01 08:60:00", "31/Apr/2026:08:00:00 +0000"},
		"is not a time": {
			"", "abc", "08:00:00", "12345678901", "2026-03/01", "2026-03-01-05:00", "2026-03-01T", "2026-03-01T08:00:00+25:00", "2026-03-01T08:00:00.Z",
			"2026-03-01 13:00 PM", "2026-03-01 08:00 +0100 PM", "2026-03-01T08:00:00Zulu", "2026-03-01 08:00:00x", strings.Repeat("1", 1<<20),
		},
	} {
		for _, text := range texts {
			if got, err := p.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("Parse(%.40q) = %s, %v; want an error with %q", text, got.utc(), err, want)
			}
		}
	}
}

func TestSuggestedFormatsWork(t *testing.T) {
	suggestion := regexp.MustCompile(`time\(x, '(.*?)'\)`)
	for _, text := range []string{
		"1/2/2026", "31/12/26 08:00:00.123 +02:00", "12/31/2026 8:05:00 pm UTC", "01-Mar-26", "01.03.26 08:00",
		"Sunday, March 1, 26", "Mar  1 08:00:00", "20260301", "20260301080000", "86400",
	} {
		_, err := NewParser(time.UTC).Parse([]byte(text))
		format := suggestion.FindStringSubmatch(err.Error())[1]
		if _, err := must(NewFormatParser(format, time.UTC, time.Time{})).Parse([]byte(text)); err != nil {
			t.Error(err)
		}
	}
}

func TestLooksLikeTime(t *testing.T) {
	for text, want := range map[string]bool{
		"2026-03-01": true, "01/02/2026": true, "1 Mar 26": true, "Mar 1 08:00:00": true, "2026-03-01 08:00 CST": true,
		"1772352000": false, "20260301": false, "1.5": false, "1.2.10": false, "10.10.10.10": false, "March": false, "May 5": false, "": false,
	} {
		if LooksLikeTime([]byte(text)) != want {
			t.Errorf("LooksLikeTime(%q) is not %t", text, want)
		}
	}
}

func TestParseReadsWhatTimeWrites(t *testing.T) {
	layouts := []string{
		time.RFC3339Nano, time.RFC1123Z, time.RubyDate, "2006-01-02 15:04:05.000000 -0700", "02/Jan/2006:15:04:05 -0700",
		"January 2, 2006 3:04:05 PM -07:00", "20060102T150405.999Z0700", "2006/01/02 15:04:05,000-07:00",
	}
	p := NewParser(time.UTC)
	rapid.Check(t, func(t *rapid.T) {
		at := time.Unix(rapid.Int64Range(-62135000000, 253402000000).Draw(t, "sec"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanos"))
		at = at.In(time.FixedZone("", 60*rapid.IntRange(-900, 900).Draw(t, "offset")))
		for _, layout := range layouts {
			text := at.Format(layout)
			want := must(time.Parse(layout, text))
			_, _ = p.Parse([]byte(text)) // learns the month, so that the fast path is taken
			if got, err := p.Parse([]byte(text)); err != nil || got != (Instant{want.Unix(), int32(want.Nanosecond())}) {
				t.Fatalf("Parse(%q) = %s, %v", text, got.utc(), err)
			}
		}
	})
}

var fastShapes = []string{
	"2026-03-01T08:00:00Z", "2026-03-01 08:00:00", "2026-03-01T08:00:00.123456+02:00", "2026/03/01", "2026-03-01 08:00",
	"2026-03-01 08:00:00.123456789-07", "01/Mar/2026:08:00:00 +0000", "1772352000", "1772352000123",
}

// agree checks that the fast path and its caches change nothing.
func agree(t *testing.T, p *Parser, text []byte) {
	want, wantErr := p.parseAny(text)
	for range 2 { // the first may only learn the month
		if got, err := p.Parse(text); got != want || (err == nil) != (wantErr == nil) {
			t.Fatalf("Parse(%q) = %v, %v; the general reader gives %v, %v", text, got, err, want, wantErr)
		}
	}
}

func TestFastPathChecksEveryByte(t *testing.T) {
	p := NewParser(must(LoadZone("America/New_York")))
	for _, shape := range fastShapes {
		for i := range shape {
			agree(t, p, []byte(shape[:i]))
			for c := range 256 {
				text := []byte(shape)
				text[i] = byte(c)
				agree(t, p, text)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range append(fastShapes, "Sun Mar  1 08:00:00 EST 2026", "1/2/26 8:00 PM") {
		f.Add([]byte(text))
	}
	p := NewParser(must(LoadZone("America/New_York")))
	f.Fuzz(func(t *testing.T, text []byte) { agree(t, p, text) })
}

func TestMonthsDoNotShareSlots(t *testing.T) {
	p, slots := NewParser(time.UTC), map[*knownMonth]bool{}
	for i := range 120 {
		month := time.Date(2020, time.Month(1+i), 1, 0, 0, 0, 0, time.UTC)
		slots[p.isoMonth(word(month.AppendFormat(nil, "2006-01-")))] = true
		slots[p.logMonth(word(month.AppendFormat(nil, "Jan/2006")))] = true
	}
	if len(slots) != 240 {
		t.Errorf("240 months have %d slots", len(slots))
	}
}

var sink int64

// scattered returns unsorted times over three years.
func scattered() (secs [1024]int64) {
	for i := range secs {
		secs[i] = 1772352000 + int64(uint64(i*i)*0x9e3779b97f4a7c15%(1000*day))
	}
	return secs
}

func BenchmarkParse(b *testing.B) {
	p := NewParser(must(LoadZone("Europe/Berlin")))
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05.000-07:00", "02/Jan/2006:15:04:05 -0700", "1772352000123", time.RFC1123} {
		var texts [1024][]byte
		for i, sec := range scattered() {
			if texts[i] = []byte(layout); layout[0] != '1' {
				texts[i] = time.Unix(sec, 0).UTC().AppendFormat(nil, layout)
			}
		}
		b.Run(layout, func(b *testing.B) {
			b.ReportAllocs()
			for i := range b.N {
				t, _ := p.Parse(texts[i&1023])
				sink += t.Sec
			}
		})
	}
}
