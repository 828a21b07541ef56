package times

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestBuckets(t *testing.T) {
	for _, c := range []struct{ zone, width, at, start, next string }{
		{"", "5m", "1969-12-31T23:57:00Z", "1969-12-31T23:55:00Z", "1970-01-01T00:00:00Z"},
		{"", "week", "2026-03-01T08:00:00Z", "2026-02-23T00:00:00Z", "2026-03-02T00:00:00Z"},
		{"", "quarter", "1999-12-31T08:00:00Z", "1999-10-01T00:00:00Z", "2000-01-01T00:00:00Z"},
		{"", "10 Years", "2026-03-01T08:00:00Z", "2020-01-01T00:00:00Z", "2030-01-01T00:00:00Z"},
		{"+05:30", "1h", "2026-03-01T08:00:00Z", "2026-03-01T13:00:00+05:30", "2026-03-01T14:00:00+05:30"},
		{"Europe/Berlin", "1d", "2026-03-29T12:00:00Z", "2026-03-29T00:00:00+01:00", "2026-03-30T00:00:00+02:00"},
		{"Europe/Berlin", "month", "2026-10-31T12:00:00Z", "2026-10-01T00:00:00+02:00", "2026-11-01T00:00:00+01:00"},
		{"Europe/Berlin", "1h", "2026-10-25T00:30:00Z", "2026-10-25T02:00:00+02:00", "2026-10-25T02:00:00+01:00"},
		{"Europe/Berlin", "6h", "2026-10-25T03:30:00Z", "2026-10-25T00:00:00+02:00", "2026-10-25T06:00:00+01:00"},
		{"Europe/Berlin", "1d", "2040-12-31T12:00:00Z", "2040-12-31T00:00:00+01:00", "2041-01-01T00:00:00+01:00"},
		{"America/Sao_Paulo", "day", "2018-11-04T12:00:00Z", "2018-11-04T01:00:00-02:00", "2018-11-05T00:00:00-02:00"},
		{"America/Havana", "day", "2023-11-05T12:00:00Z", "2023-11-05T00:00:00-04:00", "2023-11-06T00:00:00-05:00"},
		{"Pacific/Apia", "day", "2011-12-29T12:00:00Z", "2011-12-29T00:00:00-10:00", "2011-12-31T00:00:00+14:00"},
	} {
		location := must(LoadZone(c.zone))
		b := must(NewBucket(c.width, location))
		show := func(sec int64) string { return time.Unix(sec, 0).In(location).Format(time.RFC3339) }
		start := b.Start(must(time.Parse(time.RFC3339, c.at)).Unix())
		if next := b.Next(start); show(start) != c.start || show(next) != c.next {
			t.Errorf("%v: got %s to %s", c, show(start), show(next))
		}
	}
}

func TestBadWidthsAndZones(t *testing.T) {
	for _, width := range []string{"", "5", "0s", "-1h", "1.5h", "100ms", "1M", "1h30m", "101y", "99999999999999999999d"} {
		if _, err := NewBucket(width, time.UTC); err == nil || !strings.Contains(err.Error(), width) {
			t.Errorf("NewBucket(%q): %v", width, err)
		}
	}
	for _, name := range []string{"Mars/Olympus", "+25:00", "../zoneinfo/UTC", "UTC+2"} {
		if _, err := LoadZone(name); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("LoadZone(%q): %v", name, err)
		}
	}
}

// nearChange draws an awkward zone, and a whole minute within a day or so of one of its changes.
func nearChange(t *rapid.T) (*time.Location, int64) {
	location := must(LoadZone(rapid.SampledFrom([]string{
		"Europe/Berlin", "America/New_York", "America/Havana", "America/Sao_Paulo", "America/St_Johns", "America/Boa_Vista",
		"Australia/Lord_Howe", "Pacific/Apia", "Africa/Casablanca", "Asia/Kathmandu", "Antarctica/Troll",
	}).Draw(t, "zone")))
	at := time.Unix(rapid.Int64Range(10, 90).Draw(t, "year")*365*day+rapid.Int64Range(0, 364).Draw(t, "day")*day, 0).In(location)
	if _, end := at.ZoneBounds(); !end.IsZero() {
		at = end
	}
	return location, floorTo(at.Unix(), minute) + minute*rapid.Int64Range(-2000, 2000).Draw(t, "minutes")
}

func wallAt(location *time.Location, sec int64) int64 {
	_, offset := time.Unix(sec, 0).In(location).Zone()
	return sec + int64(offset)
}

func TestBucketsMatchAWalkOfTheClock(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		location, sec := nearChange(t)
		b := must(NewBucket(rapid.SampledFrom([]string{"5m", "7m", "1h", "2h", "6h", "36h", "1d", "2d"}).Draw(t, "width"), location))
		first := func(sec int64) int64 { return origin + floorTo(wallAt(location, sec)-origin, b.seconds) }
		for _, sec := range []int64{sec, sec + 20*minute, sec - hour, sec + day} {
			want := sec
			if b.wholeDays {
				for want -= 4 * day; first(want) != first(sec); {
					want += minute
				}
			}
			for wallAt(location, want) != first(sec) && first(want-minute) == first(sec) {
				want -= minute
			}
			if got := b.Start(sec); got != want {
				t.Fatalf("Start(%d) = %d, want %d", sec, got, want)
			}
			if next := b.Next(want); next <= want || b.Start(next) != next || b.Start(next-1) > want {
				t.Fatalf("Next(%d) = %d", want, next)
			}
		}
	})
}

func TestWallTimesTakeTheFirstOffset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		location, wall := nearChange(t)
		var readings []int64 // by the offsets before and after
		for _, near := range []int64{wall - day, wall + day} {
			readings = append(readings, wall-(wallAt(location, near)-near))
		}
		i := slices.IndexFunc(readings, func(sec int64) bool { return wallAt(location, sec) == wall })
		z := newZone(location)
		if got, want := z.instant(wall), readings[max(i, 0)]; got != want {
			t.Fatalf("instant(%d) = %d, want %d", wall, got, want)
		}
	})
}

func BenchmarkBucketUnsorted(b *testing.B) {
	secs := scattered()
	for _, width := range []string{"5m", "1d", "month"} {
		b.Run(width, func(b *testing.B) {
			bucket := must(NewBucket(width, must(LoadZone("Europe/Berlin"))))
			for i := range b.N {
				sink += bucket.Start(secs[i&1023])
			}
		})
	}
}
