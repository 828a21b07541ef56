package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const formatRows = 500e3

// formatsSuite reads each format with no flag, beside the nearest query of DuckDB.
func formatsSuite() []workload {
	list := slices.Concat(wrapperWorkloads(), webWorkloads(), recordWorkloads())
	for i := range list {
		list[i].target = 2
	}
	return list
}

// columnsSQL reads a table whose cells are named c0, c1 and so on.
func columnsSQL(count int, options string) string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("c%d: 'VARCHAR'", i)
	}
	return "read_csv('FILE', auto_detect=false, header=false, " + options + ", columns={" + strings.Join(names, ", ") + "})"
}

// sumBy counts rows and sums a whole number for each value of a key.
func sumBy(key, number, from string) []rival {
	return []rival{duckDB("SELECT " + key + ", count(*), sum((" + number + ")::BIGINT) FROM " + from + " GROUP BY 1 ORDER BY 1")}
}

func wrapperWorkloads() []workload {
	wrapped := func(name, title, json, table string, row func([]byte, *draw) []byte) workload {
		return workload{
			name: name, title: title, input: composed(name, ".log", formatRows, "", row),
			args: query("service,http.status", "count,mean(latency),max(latency)"), rivals: []rival{duckDB(eventsFrom(json, table))},
		}
	}
	prefixed := func(name, title string, prefix func(*draw) string) workload {
		return wrapped(name, title, `line[instr(line, '{'):]`, linesSQL, func(b []byte, d *draw) []byte { return eventRow(append(b, prefix(d)...), d) })
	}
	return []workload{
		wrapped("docker", "JSON inside Docker's json-file", "log", `read_ndjson('FILE', columns={log: 'VARCHAR'})`, func(b []byte, d *draw) []byte {
			return fmt.Appendf(b, `{"log":%q,"stream":"stdout","time":"%s"}`, append(eventRow(nil, d), '\n'), d.time().Format(runtimeTime))
		}),
		prefixed("compose", "JSON from docker compose", func(d *draw) string { return fmt.Sprintf("%-12s | ", d.pick(services)+"-1") }),
		prefixed("kubectl", "JSON from kubectl --prefix", func(d *draw) string { return "[pod/" + d.pick(services) + "-5d9c7b-x2x4q/app] " }),
		prefixed("syslog-json", "JSON inside syslog", func(d *draw) string { return d.time().Format(time.Stamp) + " node-1 app[71]: " }),
	}
}

func webWorkloads() []workload {
	web := func(name, title, header, status, bytes, from string, row func([]byte, *draw) []byte) workload {
		return workload{
			name: name, title: title, input: composed(name, ".log", formatRows, header, row),
			args: query("status", "count,sum(bytes)"), rivals: sumBy(status, bytes, from),
		}
	}
	const words = `delim=' ', quote='"'`
	const iisFields = "date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) sc-status sc-bytes time-taken"
	return []workload{
		web("w3c", "W3C, from IIS", "#Version: 1.0\n#Fields: "+iisFields+"\n", "c10", "c11", columnsSQL(13, "skip=2, "+words), func(b []byte, d *draw) []byte {
			return fmt.Appendf(b, "%s 10.0.0.1 %s %s - 443 - %s %s %d %d %d", d.time().Format(time.DateTime), d.pick(methods), d.path(), d.ip(),
				strings.ReplaceAll(d.pick(agents), " ", "+"), d.status(), d.skewed(12000), d.skewed(60))
		}),
		web("alb", "AWS load balancer", "", "c8", "c11", columnsSQL(29, words), func(b []byte, d *draw) []byte {
			return fmt.Appendf(b, `https %s app/shop/50dc6c495c0c9188 %s:%d 10.0.0.1:80 0.001 0.%03d 0.000 %d %[5]d %d %d "%s https://shop.example.com:443%s HTTP/1.1" "%s" `+
				`ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2 - "Root=1-%08x" "shop.example.com" "-" 0 %[1]s "forward" "-" "-" "10.0.0.1:80" "%[5]d" "-" "-"`,
				d.time().Format("2006-01-02T15:04:05.000000Z"), d.ip(), d.IntN(1<<16), d.IntN(1000), d.status(), d.skewed(300), d.skewed(12000),
				d.pick(methods), d.path(), d.pick(agents), d.Uint32())
		}),
		web("s3", "S3 server access log", "", "c10", "c12", columnsSQL(27, words), func(b []byte, d *draw) []byte {
			const owner = "5f1d3c7a9b2e4d6f8a0c1e3b5d7f9a2c4e6b8d0f1a3c5e7b9d2f4a6c8e0b1d3f"
			return fmt.Appendf(b, `%s media [%s] %s - %016X REST.GET.OBJECT %s "GET /%[5]s HTTP/1.1" %d - %d %[7]d %d 9 "-" "%s" - `+
				`c2FtcGxlaG9zdGlk= SigV4 ECDHE-RSA-AES128-GCM-SHA256 AuthHeader media.s3.example.com TLSv1.2 - -`,
				owner, d.time().Format("02/Jan/2006:15:04:05 -0700"), d.ip(), d.Uint64(), d.path()[1:], d.status(), d.skewed(12000), d.skewed(60), d.pick(agents))
		}),
		web("haproxy", "HAProxy inside syslog", "", "c10", "c11", columnsSQL(18, words), func(b []byte, d *draw) []byte {
			return fmt.Appendf(b, `%s lb haproxy[7]: %s:%d [%s] web~ %s/n%d 10/0/1/%d/%[7]d %d %d - - ---- 1/1/0/0/0 0/0 "%s %s HTTP/1.1"`,
				d.time().AddDate(0, 0, 10).Format(time.Stamp), d.ip(), d.IntN(1<<16), d.time().AddDate(0, 0, 10).Format("02/Jan/2006:15:04:05.000"),
				d.pick(services), d.IntN(4), d.skewed(60), d.status(), d.skewed(12000), d.pick(methods), d.path())
		}),
		web("envoy", "Envoy", "", "c2", "c5", columnsSQL(13, words), func(b []byte, d *draw) []byte {
			return fmt.Appendf(b, `[%s] "%s %s HTTP/1.1" %d - %d %d %d %[7]d "%s" "%s" "%016x" "shop.example.com" "10.0.0.1:80"`,
				d.time().Format("2006-01-02T15:04:05.000Z"), d.pick(methods), d.path(), d.status(), d.skewed(300), d.skewed(12000), d.skewed(60),
				d.ip(), d.pick(agents), d.Uint64())
		}),
		web("ingress-nginx", "ingress-nginx", "", "c6", "c7", columnsSQL(19, words), func(b []byte, d *draw) []byte {
			return fmt.Appendf(accessRow(b, d), " %d 0.%03d [shop-%s-80] [] 10.0.0.9:80 %d 0.%03[2]d 200 %016[5]x",
				d.skewed(300), d.IntN(1000), d.pick(services), d.skewed(12000), d.Uint64())
		}),
	}
}

func recordWorkloads() []workload {
	const zeekHeader = "#separator \\x09\n#unset_field\t-\n#fields\tts\tuid\tid.orig_h\tid.orig_p\tservice\torig_bytes\n#types\ttime\tstring\taddr\tport\tstring\tcount\n"
	extract := func(pattern string) string { return "regexp_extract(line, '" + pattern + "', 1)" }
	sumBytes := query("service", "count,sum(bytes)")
	return []workload{{
		name: "syslog-5424", title: "syslog, RFC 5424", args: query("program", "count,sum(pid)"),
		input: composed("syslog-5424", ".log", formatRows, "", func(b []byte, d *draw) []byte {
			return fmt.Appendf(b, "<%d>1 %s host-%02d %s %d - - %s", 8+d.IntN(24), d.time().Format(time.RFC3339), d.IntN(50), d.pick(services), d.IntN(30000), d.pick(messages))
		}),
		rivals: sumBy("split_part(line, ' ', 4)", "split_part(line, ' ', 5)", linesSQL),
	}, {
		name: "zeek", title: "Zeek", args: query("service", "count,sum(orig_bytes)"),
		input: composed("zeek", ".log", formatRows, zeekHeader, func(b []byte, d *draw) []byte {
			return fmt.Appendf(b, "%d.%06d\tC%016x\t%s\t%d\t%s\t%d", d.time().Unix(), d.IntN(1e6), d.Uint64(), d.ip(), d.IntN(1<<16), d.pick(services), d.skewed(12000))
		}),
		rivals: sumBy("c4", "c5", columnsSQL(6, `skip=4, delim='\t', quote=''`)),
	}, {
		name: "ltsv", title: "LTSV", args: sumBytes,
		input: composed("ltsv", ".log", formatRows, "", func(b []byte, d *draw) []byte {
			return fmt.Appendf(b, "time:%s\thost:%s\tservice:%s\tstatus:%d\tbytes:%d\tua:%s",
				d.time().Format(time.RFC3339), d.ip(), d.pick(services), d.status(), d.skewed(12000), d.pick(agents))
		}),
		rivals: sumBy(extract(`\tservice:([^\t]*)`), extract(`\tbytes:([^\t]*)`), linesSQL),
	}, {
		name: "columns", title: "A table aligned with spaces", args: sumBytes,
		input: composed("columns", ".txt", formatRows, "host       service    status  bytes\n", func(b []byte, d *draw) []byte {
			return fmt.Appendf(b, "host-%04d  %-9s  %-6d  %d", d.IntN(1000), d.pick(services), d.status(), d.skewed(12000))
		}),
		rivals: sumBy("rtrim(line[12:20])", "line[31:]", linesSQL+" WHERE NOT prefix(line, 'host ')"),
	}, {
		name: "prometheus", title: "Prometheus text", args: query("service", "count,sum(value)"),
		input: composed("samples", ".prom", formatRows, "# TYPE sent_bytes_total counter\n", func(b []byte, d *draw) []byte {
			return fmt.Appendf(b, `sent_bytes_total{host="host-%04d",service="%s",code="%d"} %d %d`,
				d.IntN(1000), d.pick(services), d.status(), d.skewed(12000), d.time().UnixMilli())
		}),
		rivals: sumBy(extract(`service="([^"]*)"`), "split_part(line, ' ', 2)", linesSQL+" WHERE NOT prefix(line, '#')"),
	}, {
		name: "influx", title: "Influx line protocol", args: sumBytes,
		input: composed("points", ".lp", formatRows, "", func(b []byte, d *draw) []byte {
			return fmt.Appendf(b, "http,host=host-%04d,service=%s latency=%s,bytes=%di %d",
				d.IntN(1000), d.pick(services), hundredths(d.skewed(6000)), d.skewed(12000), d.time().UnixNano())
		}),
		rivals: sumBy(extract(`,service=([^, ]*)`), extract(`[ ,]bytes=(\d+)i`), linesSQL),
	}, {
		name: "lines", title: "Plain text", input: log4jLog.withRows(formatRows), args: []string{"--stat", "count", "--where", "_line ~ 'ERROR'"},
		rivals: []rival{duckDB("SELECT count(*) FROM " + linesSQL + " WHERE contains(line, 'ERROR')")},
	}, {
		name: "multiline", title: "--pattern with stack traces", args: query("level", "count", "--pattern", `^(?P<time>\d\S+ \S+) (?P<level>\w+) (?P<msg>.*)`, "--multiline"),
		input: composed("traces", ".log", formatRows, "", func(b []byte, d *draw) []byte {
			if d.IntN(20) > 0 {
				return log4jRow(b, d)
			}
			return append(log4jRow(b, d), "\njava.io.IOException: timeout"+strings.Repeat("\n\tat com.example.Handler.run(Handler.java:41)", 8)...)
		}),
		rivals: []rival{duckDB("SELECT " + extract(`^\d\S+ \S+ (\w+) `) + " AS level, count(*) FROM " + linesSQL + " WHERE level != '' GROUP BY 1 ORDER BY 1")},
	}, {
		name: "json-in-text", title: "JSON held in a string", args: query("body.service,body.http.status", "count,mean(body.latency),max(body.latency)"),
		input: composed("envelopes", ".jsonl", formatRows, "", func(b []byte, d *draw) []byte {
			return fmt.Appendf(b, `{"id":%d,"body":%q}`, d.row, eventRow(nil, d))
		}),
		rivals: []rival{duckDB(eventsFrom("body", `read_ndjson('FILE', columns={body: 'VARCHAR'})`))},
	}}
}
