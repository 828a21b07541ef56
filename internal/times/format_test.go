package times

import (
	"strings"
	"testing"
	"time"

	"github.com/itchyny/timefmt-go"
	"pgregory.net/rapid"
)

func TestFormatParser(t *testing.T) {
	for _, c := range []struct{ format, text, want string }{
		{"%d/%m/%Y", " 01/02/2026 ", "2026-01-31T23:00:00Z"},
		{"%-m/%-d/%y %I:%M %p", "3/1/26 9:00 PM", "2026-03-01T20:00:00Z"},
		{"%F %T.%f%z", "2026-03-01 08:00:00.25-05:00", "2026-03-01T13:00:00.25Z"},
		{"%F %R", "2026-10-25 02:30", "2026-10-25T00:30:00Z"},
		{"%F %R %Z", "2026-10-25 02:30 CET", "2026-10-25T01:30:00Z"},
		{"%F %R %Z", "2026-03-01 08:00 GMT", "2026-03-01T08:00:00Z"},
		{"%F %R %Z", "2026-03-01 08:00 +03", "2026-03-01T05:00:00Z"},
		{"%F %T%z", "2016-12-31 23:59:60Z", "2017-01-01T00:00:00Z"},
		{"%s", "86400", "1970-01-02T00:00:00Z"},
		{"%Y-%j", "2024-061", "2024-02-29T23:00:00Z"},
		{"%F %R %Z", "2026-03-01 08:00 PST", "--tz"},
		{"%d/%m/%Y", "29/02/2026", "no such date"},
		{"%d/%m/%Y", "31/04/2026", "no such date"},
		{"%Y-%j", "2026-366", "no such date"},
		{"%s", "1772352000000", "no such date"},
		{"%d/%m/%Y", "01/13/2026", "does not fit"},
		{"%d/%m/%Y", "", "does not fit"},
	} {
		p := must(NewFormatParser(c.format, must(LoadZone("Europe/Berlin"))))
		for range 2 { // the second may be remembered
			got, err := p.Parse([]byte(c.text))
			if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && got.utc() != c.want {
				t.Errorf("%v: got %s, %v", c, got.utc(), err)
			}
		}
	}
}

func TestBadFormats(t *testing.T) {
	for _, format := range []string{"", "yyyy-MM-dd", "%Y%", "%Q", "%:d", "%é"} {
		if _, err := NewFormatter(format, time.UTC); err == nil {
			t.Errorf("NewFormatter took %q", format)
		}
		if _, err := NewFormatParser(format, time.UTC); err == nil {
			t.Errorf("NewFormatParser took %q", format)
		}
	}
}

func TestFormatterRemembersOnlyWhatIsTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		location, sec := nearChange(t)
		for _, letter := range "YyCgGmBbhAawuVUWedjkHlIPpMSsfZztn%c+vrFDxTXR" {
			format := "%" + string(letter)
			f := must(NewFormatter(format, location))
			for i, step := range []int64{0, 0, 1, minute, hour, -hour, 12 * hour, day} {
				want := timefmt.Format(time.Unix(sec+step, int64(i)*1000).In(location), format)
				if got := f.Append(nil, Instant{sec + step, int32(i) * 1000}); string(got) != want {
					t.Fatalf("%s: got %q, want %q", format, got, want)
				}
			}
		}
	})
}

func FuzzFormatParser(f *testing.F) {
	f.Add("%d/%m/%Y %T %Z", []byte("01/02/2026 08:00:00 UTC"))
	f.Add("%-j %y%:z", []byte("366 24+02:00"))
	f.Fuzz(func(t *testing.T, format string, text []byte) {
		p, err := NewFormatParser(format, time.UTC)
		if err != nil {
			return
		}
		if got, err := p.Parse(text); err == nil && (got.Sec < monthStart(0, 12) || got.Sec > monthStart(10000, 2)) {
			t.Fatalf("got %s", got.utc())
		}
	})
}
