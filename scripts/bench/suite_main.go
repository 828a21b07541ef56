package main

import (
	"slices"

	"github.com/rowfold/rowfold/internal/kernel"
)

// Questions that several workloads ask.
var (
	byHost    = query("host", "count,mean(latency),max(latency),sum(bytes)")
	byHour    = query("bucket(time,'1h'),service", "count,count(status >= 500),p99(latency)")
	topUsers  = query("user", "sum(amount) as total", "--sort", "total", "--desc", "--top", "10")
	hostSQL   = `SELECT host, count(*), avg(latency), max(latency), sum(bytes) FROM ` + metricsSQL + ` GROUP BY 1 ORDER BY 1`
	hostFrame = metricsFrame + `.group_by('host').agg(pl.len(), c('latency').mean().alias('mean'), c('latency').max(), c('bytes').sum()).sort('host')`
)

func challengeWorkloads(keys413, keys10k input) []workload {
	sketch := []yardstick{{rival{sketchPeer, []string{"FILE"}}, 0.9}}
	return []workload{{
		name: "challenge-413", title: "Challenge, 413 keys, AVX-512", target: 1.6,
		input: keys413, kernel: kernel.AVX512, rivals: []rival{cEntry()},
	}, {
		name: "challenge-10k", title: "Challenge, 10,000 keys, AVX-512", target: 2.5,
		input: keys10k, kernel: kernel.AVX512, rivals: []rival{cEntry()},
	}, {
		name: "challenge-413-avx2", title: "Challenge, 413 keys, AVX2", target: 1.15,
		input: keys413, kernel: kernel.AVX2, rivals: []rival{cEntry()}, yardsticks: sketch,
	}, {
		name: "challenge-10k-avx2", title: "Challenge, 10,000 keys, AVX2", target: 1.5,
		input: keys10k, kernel: kernel.AVX2, rivals: []rival{cEntry()}, yardsticks: sketch,
	}, {
		name: "challenge-portable", title: "Challenge, 413 keys, portable", target: 1.5,
		input: keys413, kernel: kernel.Portable, rivals: []rival{goEntry()},
	}}
}

func tableWorkloads() []workload {
	return []workload{{
		name: "csv-hosts", title: "CSV, four statistics by host", target: 7,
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
		name: "csv-ratio", title: "CSV, stddev and a sum of ratios", target: 3,
		input: metrics, args: query("host", "stddev(latency),sum(bytes / latency)"),
		rivals: []rival{
			duckDB(`SELECT host, stddev(latency), sum(bytes / latency) FROM ` + metricsSQL + ` GROUP BY 1 ORDER BY 1`),
			polars(metricsFrame + `.group_by('host').agg(c('latency').std(), (c('bytes') / c('latency')).sum()).sort('host')`),
		},
	}}
}

func manyKeysWorkloads() []workload {
	const topSQL = `SELECT "user", sum(amount) FROM ` + ordersSQL + ` GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`
	const topTen = `.sort('amount', 'user', descending=[True, False]).head(10)`
	users := orders(4)
	return []workload{{
		name: "csv-top", title: "5 M keys, top 10 by sum", target: 3,
		input: users, args: topUsers,
		rivals: []rival{duckDB(topSQL), polars(ordersFrame + `.group_by('user').agg(c('amount').sum())` + topTen)},
	}, {
		name: "csv-all", title: "5 M keys, every group printed", target: 2.5,
		input: users, args: query("user", "sum(amount)"),
		rivals: []rival{
			duckDB(`SELECT "user", sum(amount) FROM ` + ordersSQL + ` GROUP BY 1 ORDER BY 1`),
			polars(ordersFrame + `.group_by('user').agg(c('amount').sum()).sort('user')`),
		},
	}, {
		name: "csv-median", title: "5 M keys, top 10 by median", target: 3,
		input: users, args: query("user", "median(amount) as middle", "--sort", "middle", "--desc", "--top", "10"),
		rivals: []rival{
			duckDB(`SELECT "user", median(amount) FROM ` + ordersSQL + ` GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`),
			polars(ordersFrame + `.group_by('user').agg(c('amount').median())` + topTen),
		},
	}, {
		name: "csv-distinct", title: "5 M keys, distinct", target: 3,
		input: users, args: []string{"--stat", "distinct(user)"},
		rivals: []rival{duckDB(`SELECT count(DISTINCT "user") FROM ` + ordersSQL), polars(ordersFrame + `.select(c('user').n_unique())`)},
	}, {
		name: "csv-spill", title: "5 M keys, top 10 within 400 MiB", target: 2,
		input: users, args: slices.Concat(topUsers, []string{"--memory", "400MiB"}),
		rivals: []rival{duckDBAfter("SET memory_limit = '400MiB';", topSQL)},
	}}
}

func otherWorkloads() []workload {
	return []workload{{
		name: "gzip", title: "One gzip CSV",
		input: gzipped(metrics.withRows(5e6)), args: byHost, rivals: []rival{duckDB(hostSQL), polars(hostFrame)},
		yardsticks: []yardstick{{rival{inflatePeer, []string{"-inflate", "FILE"}}, 0.95}},
	}, {
		name: "tiny", title: "A small CSV",
		input: metrics.withRows(minRows), args: byHost, rivals: []rival{duckDB(hostSQL)},
		yardsticks: []yardstick{{rival{earlierRowfold, slices.Concat(byHost, []string{"FILE"})}, 1}},
	}, {
		name: "pipe", title: "pipe into wc -l, 16 MiB ranges", target: 2,
		input: metrics, args: []string{"pipe", "--range-size", "16MiB", "FILE", "--", "wc", "-l"}, tally: true,
		rivals: []rival{{gnuParallel, []string{"--pipepart", "--keep-order", "--block", "16M", "-a", "FILE", "wc", "-l"}}},
	}}
}

// compressedSuite holds the files that can be unpacked on several cores.
func compressedSuite() []workload {
	table := metrics.withRows(5e6)
	rivals := []rival{duckDB(hostSQL)}
	return []workload{
		{name: "bgzf", title: "BGZF", input: bgzipped(table), base: new(gzipped(table)), args: byHost, rivals: rivals, target: 1},
		{name: "zstd-frames", title: "zstd in frames of 4 MiB", input: zstdFrames(table), base: new(zstdCompressed(table)), args: byHost, rivals: rivals, target: 1},
	}
}
