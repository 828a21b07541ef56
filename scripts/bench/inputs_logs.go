package main

import (
	"fmt"
	"strconv"
	"time"
)

var (
	routesLog = composed("routes", ".log", 5e6, "", routeRow)
	criLog    = composed("cri", ".log", 5e6, "", func(b []byte, d *draw) []byte {
		return eventRow(append(d.time().AppendFormat(b, runtimeTime), " stdout F "...), d)
	})
	syslog   = composed("syslog", ".log", 5e6, "", syslogRow)
	log4jLog = composed("log4j", ".log", 5e6, "", log4jRow)
)

// runtimeTime is how container runtimes write a time.
const runtimeTime = "2006-01-02T15:04:05.000000000Z"

func (d *draw) ip() string   { return fmt.Sprintf("10.%d.%d.%d", d.IntN(256), d.IntN(256), d.IntN(256)) }
func (d *draw) path() string { return "/" + d.pick(services) + "/" + strconv.Itoa(d.IntN(50)) }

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
