package main

import "fmt"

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
