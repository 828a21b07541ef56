package main

import (
	"fmt"

	"github.com/rowfold/rowfold/internal/kernel"
)

// A workload is one question about one input, put to rowfold and its rivals.
type workload struct {
	suite, name, title string

	input  input
	args   []string // for rowfold; the input follows, or replaces FILE
	kernel kernel.Kernel
	rivals []rival
	target float64 // the ratio to reach against the fastest rival

	// base, if set, is a plainer or smaller input that rowfold also runs on.
	base  *input
	stdin bool // the input arrives through a pipe
	cold  bool // the input is dropped from the page cache before each run
	tally bool // the answer is the sum of the lines printed
}

func (w workload) id() string { return w.suite + "/" + w.name }

// workloads lists them all. The two files, if not empty, hold station names.
func workloads(stations413, stations10k string) []workload {
	keys413 := challenge(413, stations413, 200e6)
	keys10k := challenge(10_000, stations10k, 200e6)

	var all []workload
	add := func(suite string, list []workload) {
		for _, w := range list {
			w.suite = suite
			all = append(all, w)
		}
	}
	add("main", mainSuite(keys413, keys10k))
	add("shapes", shapesSuite(keys413.withRows(20e6)))
	add("growth", growthSuite(keys413))
	return all
}

func query(by, stat string, more ...string) []string {
	return append([]string{"--by", by, "--stat", stat}, more...)
}

// Questions that several workloads ask.
var (
	byHost    = query("host", "count,mean(latency),max(latency),sum(bytes)")
	byHour    = query("bucket(time,'1h'),service", "count,count(status >= 500),p99(latency)")
	topUsers  = query("user", "sum(amount) as total", "--sort", "total", "--desc", "--top", "10")
	hostSQL   = `SELECT host, count(*), avg(latency), max(latency), sum(bytes) FROM ` + metricsSQL + ` GROUP BY 1 ORDER BY 1`
	hostFrame = metricsFrame + `.group_by('host').agg(pl.len(), c('latency').mean().alias('mean'), c('latency').max(), c('bytes').sum()).sort('host')`
)

func mainSuite(keys413, keys10k input) []workload {
	return []workload{{
		name: "challenge-413", title: "Challenge, 413 keys", target: 2,
		input: keys413, rivals: []rival{cEntry()},
	}, {
		name: "challenge-10k", title: "Challenge, 10,000 keys", target: 2.5,
		input: keys10k, rivals: []rival{cEntry()},
	}, {
		name: "challenge-avx2", title: "413 keys, AVX2 kernel", target: 1,
		input: keys413, kernel: kernel.AVX2, rivals: []rival{cEntry()},
	}, {
		name: "challenge-portable", title: "413 keys, portable kernel", target: 1.5,
		input: keys413, kernel: kernel.Portable, rivals: []rival{goEntry()},
	}, {
		name: "csv-hosts", title: "CSV, four statistics by host", target: 6,
		input: metrics, args: byHost, rivals: []rival{duckDB(hostSQL), polars(hostFrame)},
	}, {
		name: "csv-p99", title: "CSV, exact p99 by hour and service", target: 8,
		input: metrics, args: byHour,
		rivals: []rival{
			duckDB(`SELECT strftime(hour, '%Y-%m-%dT%H:%M:%SZ'), * EXCLUDE hour FROM (
				SELECT date_trunc('hour', time) AS hour, service, count(*), count_if(status >= 500), quantile_cont(latency, 0.99)
				FROM ` + metricsSQL + ` GROUP BY 1, 2) ORDER BY 1, 2`),
			// Cutting the text is quicker for Polars than parsing each time.
			polars(metricsFrame + `.group_by(c('time').str.slice(0, 13), 'service')
				.agg(pl.len(), (c('status') >= 500).sum(), c('latency').quantile(0.99, 'linear'))
				.with_columns(c('time') + ':00:00Z').sort('time', 'service')`),
		},
	}, {
		name: "csv-top", title: "CSV, top 10 of 5 M keys", target: 3,
		input: orders(4), args: topUsers,
		rivals: []rival{
			duckDB(`SELECT "user", sum(amount) FROM ` + ordersSQL + ` GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`),
			polars(ordersFrame + `.group_by('user').agg(c('amount').sum()).sort('amount', 'user', descending=[True, False]).head(10)`),
		},
	}, {
		name: "jsonl", title: "JSON lines, two keys, one nested", target: 4,
		input: events, args: query("service,http.status", "count,mean(latency),max(latency)"),
		rivals: []rival{
			duckDB(`SELECT service, http.status, count(*), avg(latency), max(latency)
				FROM read_ndjson('FILE', columns={service: 'VARCHAR', http: 'STRUCT(status INTEGER)', latency: 'DOUBLE'})
				GROUP BY 1, 2 ORDER BY 1, 2`),
			polars(`pl.scan_ndjson('FILE', schema={'service': pl.String, 'http': pl.Struct({'status': pl.Int32}), 'latency': pl.Float64})
				.group_by('service', c('http').struct.field('status'))
				.agg(pl.len(), c('latency').mean().alias('mean'), c('latency').max()).sort('service', 'status')`),
		},
	}, {
		name: "logfmt", title: "logfmt, durations by service", target: 8,
		input: appLog, args: query("service", "count,mean(ms(took)),max(ms(took))"),
		rivals: []rival{
			duckDB(`SELECT service, count(*), avg(ms), max(ms) FROM (
				SELECT regexp_extract(line, ' service=(\S+)', 1) AS service, regexp_extract(line, ' took=(\S+)', 1) AS took,
					CASE WHEN suffix(took, 'ms') THEN took[:-3]::DOUBLE ELSE took[:-2]::DOUBLE * 1000 END AS ms
				FROM read_csv('FILE', auto_detect=false, header=false, delim='\t', quote='', columns={line: 'VARCHAR'}))
				GROUP BY 1 ORDER BY 1`),
			polars(`pl.scan_csv('FILE', has_header=False, separator='\t', quote_char=None, schema={'line': pl.String})
				.select(service=c('line').str.extract(r' service=([^ ]+)'), took=c('line').str.extract(r' took=([^ ]+)'))
				.select('service', ms=c('took').str.strip_chars_end('ms').cast(pl.Float64) * pl.when(c('took').str.ends_with('ms')).then(1).otherwise(1000))
				.group_by('service').agg(pl.len(), c('ms').mean().alias('mean'), c('ms').max()).sort('service')`),
		},
	}, {
		name: "access", title: "Access log, by path and status", target: 6,
		input: accessLog, args: query("path,status", "count,sum(bytes)"),
		rivals: []rival{
			duckDB(`SELECT split_part(split_part(request, ' ', 2), '?', 1), status, count(*), sum(bytes)
				FROM read_csv('FILE', auto_detect=false, header=false, delim=' ', quote='"', columns={
					ip: 'VARCHAR', ident: 'VARCHAR', who: 'VARCHAR', time: 'VARCHAR', zone: 'VARCHAR',
					request: 'VARCHAR', status: 'INTEGER', bytes: 'BIGINT', referer: 'VARCHAR', agent: 'VARCHAR'})
				GROUP BY 1, 2 ORDER BY 1, 2`),
			polars(`pl.scan_csv('FILE', has_header=False, separator=' ', schema={
					**dict.fromkeys(['ip', 'ident', 'who', 'time', 'zone', 'request'], pl.String),
					'status': pl.Int32, 'bytes': pl.Int64, 'referer': pl.String, 'agent': pl.String})
				.group_by(c('request').str.splitn(' ', 3).struct[1].str.splitn('?', 2).struct[0].alias('path'), 'status')
				.agg(pl.len(), c('bytes').sum()).sort('path', 'status')`),
		},
	}, {
		name: "gzip", title: "One gzip CSV", target: 1.25,
		input: gzipped(metrics.withRows(5e6)), args: byHost, rivals: []rival{duckDB(hostSQL), polars(hostFrame)},
	}, {
		name: "tiny", title: "A small CSV", target: 10,
		input: metrics.withRows(minRows), args: byHost, rivals: []rival{duckDB(hostSQL)},
	}, {
		name: "pipe", title: "pipe into wc -l, 16 MiB ranges", target: 2,
		input: metrics, args: []string{"pipe", "--range-size", "16MiB", "FILE", "--", "wc", "-l"}, tally: true,
		rivals: []rival{{gnuParallel, []string{"--pipepart", "--keep-order", "--block", "16M", "-a", "FILE", "wc", "-l"}}},
	}}
}

// shapesSuite holds inputs off the tuned path. None may lose to DuckDB.
func shapesSuite(pairs input) []workload {
	table := metrics.withRows(5e6)
	onPairs := func(options string) []rival {
		return []rival{duckDB(fmt.Sprintf(`SELECT k, min(v), avg(v), max(v)
			FROM read_csv('FILE', auto_detect=false, header=false, delim=';', quote='', columns={k: 'VARCHAR', v: 'DOUBLE'}%s)
			GROUP BY 1 ORDER BY 1`, options))}
	}
	pairsRival, hostRival := onPairs(""), []rival{duckDB(hostSQL)}

	list := []workload{
		{name: "plain", title: "key;value", input: pairs, rivals: pairsRival},
		{name: "crlf", title: "key;value, CRLF", input: rewritten(pairs, "crlf", crlf), base: &pairs, rivals: pairsRival},
		{name: "two-decimals", title: "key;value, two decimals", input: rewritten(pairs, "two-decimals", twoDecimals), base: &pairs, rivals: pairsRival},
		{name: "whole", title: "key;value, whole numbers", input: rewritten(pairs, "whole", wholeNumber), base: &pairs, rivals: pairsRival},
		{name: "varying", title: "key;value, 0 to 3 decimals", input: rewritten(pairs, "varying", varyingDecimals), base: &pairs, rivals: pairsRival},
		{name: "one-key", title: "One key", input: challenge(1, "", 20e6), rivals: pairsRival},
		{name: "sorted", title: "Sorted keys", input: sortedKeys, rivals: pairsRival},
		{name: "prefix", title: "40-byte keys with a shared prefix", input: prefixedKeys, rivals: pairsRival},
		{name: "new-keys", title: "Keys that keep appearing", input: arrivingKeys, rivals: pairsRival},
		{name: "million-keys", title: "A million keys", input: challenge(1e6, "", 5e6), rivals: pairsRival},
		{name: "long-floats", title: "Long floats", input: longFloats, rivals: pairsRival},
		{
			name: "bad-rows", title: "1% bad rows, skipped", input: rewritten(pairs, "bad", sometimesBad),
			args: []string{"--skip-bad"}, rivals: onPairs(", ignore_errors=true"),
		},
		{name: "csv", title: "CSV", input: table, args: byHost, rivals: hostRival},
		{name: "csv-crlf", title: "CSV, CRLF", input: rewritten(table, "crlf", crlf), base: &table, args: byHost, rivals: hostRival},
		{name: "csv-quoted", title: "CSV, every cell quoted", input: rewritten(table, "quoted", quoteCells), base: &table, args: byHost, rivals: hostRival},
		{
			name: "wide", title: "200 columns", input: wide, args: query("c0", "count,mean(c100),max(c199)"),
			rivals: []rival{duckDB(`SELECT c0, count(*), avg(c100), max(c199) FROM ` + wideSQL() + ` GROUP BY 1 ORDER BY 1`)},
		},
		{
			name: "regexp", title: "A regexp filter", input: table,
			args: query("service", "count,mean(latency)", "--where", "host ~ '^host-0[0-4].*[37]$'"),
			rivals: []rival{duckDB(`SELECT service, count(*), avg(latency) FROM ` + metricsSQL +
				` WHERE regexp_matches(host, '^host-0[0-4].*[37]$') GROUP BY 1 ORDER BY 1`)},
		},
		{
			name: "distinct", title: "distinct", input: table, args: query("service", "distinct(host),distinct(bytes)"),
			rivals: []rival{duckDB(`SELECT service, count(DISTINCT host), count(DISTINCT bytes) FROM ` + metricsSQL + ` GROUP BY 1 ORDER BY 1`)},
		},
		{
			name: "zone", title: "Days in a named time zone", input: table,
			args: query("strftime(bucket(time,'1d'),'%Y-%m-%d')", "count,mean(latency)", "--tz", "America/New_York"),
			rivals: []rival{duckDB(`SELECT timezone('America/New_York', to_timestamp(epoch(time)))::DATE, count(*), avg(latency) FROM ` +
				metricsSQL + ` GROUP BY 1 ORDER BY 1`)},
		},
		{name: "stdin", title: "Standard input", input: table, stdin: true, args: byHost, rivals: hostRival},
		{name: "zstd", title: "One zstd CSV", input: zstdCompressed(table), args: byHost, rivals: hostRival},
		{name: "small-files", title: "10,000 small files", input: smallFiles, args: byHost, rivals: hostRival},
		{
			name: "print", title: "Printing five million rows", input: orders(1).withRows(5e6), args: query("user", "count,sum(amount)"),
			rivals: []rival{duckDB(`SELECT "user", count(*), sum(amount) FROM ` + ordersSQL + ` GROUP BY 1 ORDER BY 1`)},
		},
		{name: "cold", title: "A cold cache", input: table, cold: true, args: byHost, rivals: hostRival},
	}
	for i := range list {
		list[i].target = 1
	}
	return list
}

// growthSuite runs rowfold alone, on an input and on a tenth of its rows or keys.
func growthSuite(keys413 input) []workload {
	return []workload{
		{name: "challenge-rows", title: "Challenge, 10× the rows", input: keys413, base: new(keys413.withRows(20e6))},
		{name: "csv-rows", title: "CSV by host, 10× the rows", input: metrics, base: new(metrics.withRows(2e6)), args: byHost},
		{name: "p99-rows", title: "Exact p99, 10× the rows", input: metrics, base: new(metrics.withRows(2e6)), args: byHour},
		{name: "challenge-keys", title: "Challenge, 1 M keys against 100,000", input: challenge(1e6, "", 20e6), base: new(challenge(1e5, "", 20e6))},
		{name: "csv-keys", title: "CSV top 10, 5 M keys against 500,000", input: orders(4), base: new(orders(40)), args: topUsers},
	}
}
