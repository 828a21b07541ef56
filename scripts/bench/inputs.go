package main

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Each table's columns are declared to the peers, which spares them a guess.
const (
	metricsHeader = "time,host,service,region,status,latency,bytes\n"
	metricsSQL    = `read_csv('FILE', auto_detect=false, header=true, columns={time: 'TIMESTAMP', host: 'VARCHAR',
		service: 'VARCHAR', region: 'VARCHAR', status: 'INTEGER', latency: 'DOUBLE', bytes: 'BIGINT'})`
	metricsFrame = `pl.scan_csv('FILE', schema={'time': pl.String, 'host': pl.String, 'service': pl.String,
		'region': pl.String, 'status': pl.Int32, 'latency': pl.Float64, 'bytes': pl.Int64})`

	ordersHeader = "user,region,quantity,amount\n"
	ordersSQL    = `read_csv('FILE', auto_detect=false, header=true, columns={"user": 'VARCHAR', region: 'VARCHAR', quantity: 'INTEGER', amount: 'DOUBLE'})`
	ordersFrame  = `pl.scan_csv('FILE', schema={'user': pl.String, 'region': pl.String, 'quantity': pl.Int32, 'amount': pl.Float64})`

	wideColumns = 200
)

var (
	metrics    = composed("metrics", ".csv", 20e6, metricsHeader, metricsRow)
	smallFiles = scattered("small-files", 1e6, 100, metricsHeader, metricsRow)
	wide       = composed("wide", ".csv", 500e3, wideNames("c%d")+"\n", wideRow)
	events     = composed("events", ".jsonl", 5e6, "", eventRow)
	appLog     = composed("app", ".log", 5e6, "", logfmtRow)
	accessLog  = composed("access", ".log", 5e6, "", accessRow)

	sortedKeys = pairs("sorted", 20e6, "sensor-%04d", func(d *draw) int64 { return d.row * 1000 / d.rows })
	// The keys differ only in their last four bytes.
	prefixedKeys = pairs("prefixed", 10e6, "plant/north/line-07/cabinet-3/probe-%04d", func(d *draw) int64 { return d.Int64N(1000) })
	// A window of 1,000 live keys moves on by one key every 50 rows.
	arrivingKeys = pairs("arriving", 10e6, "job-%d", func(d *draw) int64 { return d.row/50 + d.Int64N(1000) })
	longFloats   = composed("floats", ".txt", 10e6, "", func(b []byte, d *draw) []byte {
		return strconv.AppendFloat(fmt.Appendf(b, "probe-%d;", d.IntN(413)), 20+10*d.NormFloat64(), 'f', -1, 64)
	})
)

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

// hundredths spells a count of hundredths with two decimals.
func hundredths(n int) string {
	return strconv.Itoa(n/100) + string([]byte{'.', byte('0' + n/10%10), byte('0' + n%10)})
}

func metricsRow(b []byte, d *draw) []byte {
	return fmt.Appendf(d.time().AppendFormat(b, time.RFC3339), ",host-%04d,%s,%s,%d,%s,%d",
		d.IntN(1000), d.pick(services), d.pick(regions), d.status(), hundredths(d.skewed(6000)), d.skewed(12000))
}

// shuffled and reshuffled are two orders of the numbers below n: a step that is
// prime reaches each of them once.
func shuffled(i, n int64) int64   { return i * 2_147_483_647 % n }
func reshuffled(i, n int64) int64 { return i * 1_618_033_999 % n }

// orders has one user for every rowsPerUser rows, in no order.
func orders(rowsPerUser int64) input {
	return composed(fmt.Sprintf("orders-%d-each", rowsPerUser), ".csv", 20e6, ordersHeader, func(b []byte, d *draw) []byte {
		users := d.rows / rowsPerUser
		user := d.Int64N(users)
		if d.row%rowsPerUser == 0 { // these rows visit every user once
			user = shuffled(d.row/rowsPerUser, users)
		}
		return fmt.Appendf(b, "u%08d,%s,%d,%s", user, d.pick(regions), 1+d.IntN(12), hundredths(d.skewed(2500)))
	})
}

func eventRow(b []byte, d *draw) []byte {
	service := d.pick(services)
	return fmt.Appendf(b, `{"time":"%s","level":"%s","service":"%s","host":"host-%04d","region":"%s","trace":"%08x",`+
		`"http":{"method":"%s","path":"/%s/%d","status":%d},"latency":%s,"bytes":%d,"msg":"%s"}`,
		d.time().Format(time.RFC3339), d.pick(levels), service, d.IntN(1000), d.pick(regions), d.Uint32(),
		d.pick(methods), service, d.IntN(50), d.status(), hundredths(d.skewed(6000)), d.skewed(12000), d.pick(messages))
}

func logfmtRow(b []byte, d *draw) []byte {
	service := d.pick(services)
	took := time.Millisecond + time.Duration(d.skewed(60_000))*time.Microsecond
	return fmt.Appendf(b, `time=%s level=%s service=%s host=host-%04d msg="%s" method=%s path=/%s/%d status=%d took=%s bytes=%d`,
		d.time().Format("2006-01-02T15:04:05.000Z"), d.pick(levels), service, d.IntN(1000), d.pick(messages),
		d.pick(methods), service, d.IntN(50), d.status(), min(took, 30*time.Second), d.skewed(12000))
}

func accessRow(b []byte, d *draw) []byte {
	b = fmt.Appendf(b, `10.%d.%d.%d - - [%s] "%s /%s/%d`, d.IntN(256), d.IntN(256), d.IntN(256),
		d.time().Format("02/Jan/2006:15:04:05 -0700"), d.pick(methods), d.pick(services), d.IntN(50))
	if d.IntN(2) == 0 {
		b = fmt.Appendf(b, "?page=%d&session=%08x", d.IntN(40), d.Uint32())
	}
	return fmt.Appendf(b, ` HTTP/1.1" %d %d "%s" "%s"`, d.status(), d.skewed(12000), d.pick(referers), d.pick(agents))
}

func wideRow(b []byte, d *draw) []byte {
	b = append(b, d.pick(services)...)
	for range wideColumns - 1 {
		b = strconv.AppendInt(append(b, ','), d.Int64N(2000), 10)
	}
	return b
}

// wideNames puts each column's number through format, and joins them with commas.
func wideNames(format string) string {
	names := make([]string, wideColumns)
	for i := range names {
		names[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(names, ",")
}

func wideSQL() string {
	columns := strings.Replace(wideNames("c%d: 'INTEGER'"), "INTEGER", "VARCHAR", 1)
	return "read_csv('FILE', auto_detect=false, header=true, columns={" + columns + "})"
}

// pairs is a key;value file whose keys are numbers put through format.
func pairs(stem string, rows int64, format string, key func(*draw) int64) input {
	return composed(stem, ".txt", rows, "", func(b []byte, d *draw) []byte {
		return strconv.AppendFloat(append(fmt.Appendf(b, format, key(d)), ';'), float64(d.IntN(700)-200)/10, 'f', 1, 64)
	})
}

// Respellings of a line. Those of numbers expect it to end in one decimal.

func crlf(b, line []byte, _ *draw) []byte        { return append(append(b, line...), '\r') }
func twoDecimals(b, line []byte, d *draw) []byte { return withDecimals(b, line, 2, d) }
func wholeNumber(b, line []byte, d *draw) []byte { return withDecimals(b, line, 0, d) }

func varyingDecimals(b, line []byte, d *draw) []byte { return withDecimals(b, line, d.IntN(4), d) }

func withDecimals(b, line []byte, decimals int, d *draw) []byte {
	if decimals == 0 {
		return append(b, line[:len(line)-len(".0")]...)
	}
	b = append(b, line...)
	for range decimals - 1 {
		b = append(b, byte('0'+d.IntN(10)))
	}
	return b
}

func sometimesBad(b, line []byte, d *draw) []byte {
	if d.IntN(100) > 0 {
		return append(b, line...)
	}
	return append(append(b, line[:bytes.IndexByte(line, ';')]...), ";fault"...)
}

func quoteCells(b, line []byte, _ *draw) []byte {
	return fmt.Appendf(b, `"%s"`, bytes.ReplaceAll(line, []byte(`,`), []byte(`","`)))
}
