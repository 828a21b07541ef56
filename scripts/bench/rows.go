package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// A draw is a row's place in its file, and the random numbers to fill it with.
type draw struct {
	*rand.Rand
	row, rows int64
}

var (
	services = strings.Fields(`accounts api auth billing cart catalog checkout email feed gateway
		images inventory ledger media notify orders payments profile search shipping`)
	regions  = strings.Fields("us-east us-west eu-west eu-north ap-south sa-east")
	methods  = strings.Fields("GET GET GET GET GET POST POST PUT DELETE")
	levels   = strings.Fields("info info info info info debug debug warn error")
	messages = []string{"request done", "served from cache", "upstream was slow", "retried once", "session renewed"}
	referers = []string{"-", "-", "https://example.com/", "https://example.org/search"}
	agents   = []string{
		"Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) Mobile/15E148",
		"curl/8.14.1", "Go-http-client/2.0",
	}
)

func (d *draw) pick(choices []string) string { return choices[d.IntN(len(choices))] }

// time moves steadily through a week in which New York's clocks change.
func (d *draw) time() time.Time {
	const week = 7 * 24 * time.Hour
	start := time.Date(2026, time.March, 4, 0, 0, 0, 0, time.UTC)
	return start.Add(week / time.Duration(d.rows) * time.Duration(d.row))
}

func (d *draw) status() int {
	if d.IntN(10) > 0 {
		return 200
	}
	return [...]int{201, 302, 304, 400, 404, 404, 500, 503}[d.IntN(8)]
}

// skewed is log-normal around median, as latencies and sizes are.
func (d *draw) skewed(median float64) int { return 1 + int(median*math.Exp(1.2*d.NormFloat64())) }

// amount is skewed, and has two decimals at most.
func (d *draw) amount(median float64) float64 { return float64(d.skewed(100*median)) / 100 }

func metricsRow(b []byte, d *draw) []byte {
	return fmt.Appendf(d.time().AppendFormat(b, time.RFC3339), ",host-%04d,%s,%s,%d,%.2f,%d",
		d.IntN(1000), d.pick(services), d.pick(regions), d.status(), d.amount(60), d.skewed(12000))
}

// shuffled and reshuffled are two orders of the numbers below n: a step that is
// prime reaches each of them once.
func shuffled(i, n int64) int64   { return i * 2_147_483_647 % n }
func reshuffled(i, n int64) int64 { return i * 1_618_033_999 % n }

func eventRow(b []byte, d *draw) []byte {
	service := d.pick(services)
	return fmt.Appendf(b, `{"time":"%s","level":"%s","service":"%s","host":"host-%04d","region":"%s","trace":"%08x",`+
		`"http":{"method":"%s","path":"/%s/%d","status":%d},"latency":%.2f,"bytes":%d,"msg":"%s"}`,
		d.time().Format(time.RFC3339), d.pick(levels), service, d.IntN(1000), d.pick(regions), d.Uint32(),
		d.pick(methods), service, d.IntN(50), d.status(), d.amount(60), d.skewed(12000), d.pick(messages))
}

func logfmtRow(b []byte, d *draw) []byte {
	service := d.pick(services)
	took := time.Millisecond + time.Duration(d.skewed(60_000))*time.Microsecond
	return fmt.Appendf(b, `time=%s level=%s service=%s host=host-%04d msg="%s" method=%s path=/%s/%d status=%d took=%s bytes=%d`,
		d.time().Format("2006-01-02T15:04:05.000Z"), d.pick(levels), service, d.IntN(1000), d.pick(messages),
		d.pick(methods), service, d.IntN(50), d.status(), min(took, 30*time.Second), d.skewed(12000))
}

func accessRow(b []byte, d *draw) []byte {
	b = fmt.Appendf(b, `%s - - [%s] "%s /%s/%d`, d.ip(),
		d.time().Format("02/Jan/2006:15:04:05 -0700"), d.pick(methods), d.pick(services), d.IntN(50))
	if d.IntN(2) == 0 {
		b = fmt.Appendf(b, "?page=%d&session=%08x", d.IntN(40), d.Uint32())
	}
	return fmt.Appendf(b, ` HTTP/1.1" %d %d "%s" "%s"`, d.status(), d.skewed(12000), d.pick(referers), d.pick(agents))
}

func (d *draw) ip() string { return fmt.Sprintf("10.%d.%d.%d", d.IntN(256), d.IntN(256), d.IntN(256)) }

// routeRow has a path and a size that no other row has, so that arg_max has one answer.
func routeRow(b []byte, d *draw) []byte {
	b = fmt.Appendf(b, `%s - - [%s] "%s /%s/%d`, d.ip(), d.time().Format("02/Jan/2006:15:04:05 -0700"),
		d.pick(methods), d.pick(services), shuffled(d.row, d.rows))
	if d.IntN(2) == 0 {
		b = fmt.Appendf(b, "/items/%08x-%04x-%04x-%04x-%012x", d.Uint32(), d.IntN(1<<16), d.IntN(1<<16), d.IntN(1<<16), d.Int64N(1<<48))
	}
	return fmt.Appendf(b, ` HTTP/1.1" %d %d "%s" "%s"`, d.status(), reshuffled(d.row, d.rows), d.pick(referers), d.pick(agents))
}

func syslogRow(b []byte, d *draw) []byte {
	return fmt.Appendf(d.time().AppendFormat(b, time.Stamp), " host-%02d %s[%d]: %s for %s port %d",
		d.IntN(50), d.pick(services), 300+d.IntN(30000), d.pick(messages), d.ip(), d.IntN(1<<16))
}

func log4jRow(b []byte, d *draw) []byte {
	level := [...]string{"INFO", "INFO", "INFO", "DEBUG", "WARN", "ERROR"}[d.IntN(6)]
	return fmt.Appendf(d.time().AppendFormat(b, "2006-01-02 15:04:05,000"), " %-5s [pool-%d-thread-%d] com.example.%s.Handler - %s in %d ms",
		level, d.IntN(4), d.IntN(32), d.pick(services), d.pick(messages), d.skewed(60))
}

func criRow(b []byte, d *draw) []byte {
	return eventRow(append(d.time().AppendFormat(b, "2006-01-02T15:04:05.000000000Z"), " stdout F "...), d)
}
