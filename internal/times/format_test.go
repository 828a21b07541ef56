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
		{"%FT%TZ", "2026-03-01T08:00:00Z", "2026-03-01T08:00:00Z"},
		{"%Y%m%dT%H%M%S.000Z", "20260301T080000.000Z", "2026-03-01T08:00:00Z"},
		{"%a %b %d %T UTC %Y", "Sun Mar 01 08:00:00 UTC 2026", "2026-03-01T08:00:00Z"},
		{"%F %R GMT+0300", "2026-03-01 08:00 GMT+0300", "2026-03-01T05:00:00Z"},
		{"%F %T.%f-05:00", "2026-03-01 08:00:00.5-05:00", "2026-03-01T13:00:00.5Z"},
		{"%F %R (UTC)", "2026-03-01 08:00 (UTC)", "2026-03-01T08:00:00Z"},
		{"%F %R Uhr", "2026-03-01 08:00 Uhr", "2026-03-01T07:00:00Z"},
		{"%F %R PST", "2026-03-01 08:00 PST", "--tz"},
		{"%F %H%M", "2026-03-01 0130", "2026-03-01T00:30:00Z"},
		{"%F %H%M", "2026-03-01 130", "leading zeros"},
		{"%d%m%y", "11026", "leading zeros"},
		{"%s", "86400", "1970-01-02T00:00:00Z"},
		{"%Y-%j", "2024-061", "2024-02-29T23:00:00Z"},
		{"%b %d %T", "Mar  1 08:00:00", "2026-03-01T07:00:00Z"},
		{"%b  %d %T", "Mar 11 08:00:00", "2026-03-11T07:00:00Z"},
		{"%b %e %T", "Dec 31 08:00:00", "2025-12-31T07:00:00Z"},
		{"%b %e %T", "Feb 29 08:00:00", "2024-02-29T07:00:00Z"},
		{"%j", "366", "2024-12-30T23:00:00Z"},
		{"%G-W%V-%u", "2026-W53-7", "2027-01-02T23:00:00Z"},
		{"%G-W%V-%u", "2026-W01-1", "2025-12-28T23:00:00Z"},
		{"%G-W%V-%u", "2025-W53-1", "no such date"},
		{"%Y %U %w", "2026 53 0", "no such date"},
		{"%b %e", "Feb 30", "no such date"},
		{"%b %e", "Apr 31", "no such date"},
		{"%F %R %Z", "2026-03-01 08:00 PST", "--tz"},
		{"%d/%m/%Y", "29/02/2026", "no such date"},
		{"%d/%m/%Y", "31/04/2026", "no such date"},
		{"%Y-%j", "2026-366", "no such date"},
		{"%s", "1772352000000", "no such date"},
		{"%d/%m/%Y", "01/13/2026", "does not fit"},
		{"%d/%m/%Y", "", "does not fit"},
	} {
		p := must(NewFormatParser(c.format, must(LoadZone("Europe/Berlin")), time.Date(2026, 3, 10, 0, 0, 0, 0, time.UTC)))
		for range 2 { // the second may be remembered
			got, err := p.Parse([]byte(c.text))
			if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && got.utc() != c.want {
				t.Errorf("%v: got %s, %v", c, got.utc(), err)
			}
		}
	}
}

func TestFractionsAreCutToTheirWidth(t *testing.T) {
	f := must(NewFormatter("%S.%3f %f %9f %1f%%f", time.UTC))
	if got, want := string(f.Append(nil, Instant{1, 500_007})), "01.000 000500 000500007 0%f"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAdviceOnOneDayReadsTheOthers(t *testing.T) {
	days := []string{"Mar  1 08:00:00", "Mar 1 08:00:00", "Mar 11 08:00:00", "Feb 29 08:00:00"}
	for _, day := range days {
		_, err := NewParser(time.UTC).Parse([]byte(day))
		p := must(NewFormatParser(strings.Split(err.Error(), "'")[1], time.UTC, time.Time{}))
		for _, other := range days {
			if _, err := p.Parse([]byte(other)); err != nil {
				t.Errorf("after the advice on %q: %v", day, err)
			}
		}
	}
}

func TestBadFormats(t *testing.T) {
	for _, format := range []string{"", "yyyy-MM-dd", "%Y%", "%Q", "%:d", "%é"} {
		if _, err := NewFormatter(format, time.UTC); err == nil {
			t.Errorf("NewFormatter took %q", format)
		}
		if _, err := NewFormatParser(format, time.UTC, time.Time{}); err == nil {
			t.Errorf("NewFormatParser took %q", format)
		}
	}
}

func TestSlipsInFormats(t *testing.T) {
	for _, c := range []struct{ format, reading, writing string }{
		{"%M/%d/%Y", "no hour", "no hour"},
		{"%Y-%M", "no hour", "no hour"},
		{"%Y-%M-%d %T", "no month", "no month"},
		{"%F %H:%m:%S", "month after the hour", "month after the hour"},
		{"%Y%m%d%H%m", "month twice", "month twice"},
		{"%F %R:%s", "epoch after", "epoch after"},
		{"%Y-W%V", "is %G", "is %G"},
		{"%G-%m-%d", "is %Y", "is %Y"},
		{"%d/%M %R", "minute twice", ""},
		{"%F %I:%M", "AM or PM", "AM or PM"},
		{"%I:%M", "AM or PM", ""},
		{"%b %H", "no day", ""},
		{"%a %R", "no date", ""},
		{"%FT%TZ", "", "Z after times of Europe/Berlin"},
		{"%G-W%V", "", ""},
		{"%F W%V", "", ""},
		{"%Y-%W", "", ""},
		{"%M:%S", "", ""},
		{"%d/%b/%Y:%T %z", "", ""},
		{"%+", "", ""},
		{"%Y-%j %-I%P", "", ""},
		{"%%F %M", "", ""},
	} {
		check := func(err error, want string) {
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", c.format, err, want)
			}
		}
		check(CheckForReading(c.format), c.reading)
		check(CheckForWriting(c.format, "Europe/Berlin"), c.writing)
	}
	if err := CheckForWriting("%FT%TZ", "UTC"); err != nil {
		t.Error(err)
	}
}

func TestAdviceListsEveryReading(t *testing.T) {
	for text, want := range map[string]string{
		"26/03/01 08:00": "%d/%m/%y %H:%M|%y/%m/%d %H:%M",
		"01-02-03":       "%d-%m-%y|%m-%d-%y|%y-%m-%d",
		"26.03.01":       "%d.%m.%y|%y.%m.%d",
		"26-Mar-01":      "%d-%b-%y|%y-%b-%d",
		"26-Mar-65":      "%d-%b-%y",
		"260301":         "%y%m%d|%d%m%y|%s",
		"202603":         "%Y%m|%s",
		"13032026":       "%d%m%Y|%s",
		"260301080000":   "%y%m%d%H%M%S",
		"3/26/01":        "%m/%d/%y",
		"26/03/2001":     "%d/%m/%Y",
	} {
		_, err := NewParser(time.UTC).Parse([]byte(text))
		if want = "with time(x, '" + strings.ReplaceAll(want, "|", "') or time(x, '") + "')"; !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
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
		_, _ = CheckForReading(format), CheckForWriting(format, "UTC")
		p, err := NewFormatParser(format, time.UTC, time.Time{})
		if err != nil {
			return
		}
		if got, err := p.Parse(text); err == nil && (got.Sec < monthStart(0, 12) || got.Sec > monthStart(10000, 2)) {
			t.Fatalf("got %s", got.utc())
		}
	})
}
