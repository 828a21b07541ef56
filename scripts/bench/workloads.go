package main

// A workload is one question about one input.
type workload struct {
	name, title string
	input       input
	question
	target float64 // the ratio to reach against the fastest peer, or the most milliseconds for each further worker
}

var workloads = []workload{
	{"413-avx512", "Challenge, 413 keys, AVX-512", keys413, challengeOn("avx512", cEntry), 1.5},
	{"10k-avx512", "Challenge, 10,000 keys, AVX-512", keys10k, challengeOn("avx512", cEntry), 2.3},
	{"413-avx2", "Challenge, 413 keys, AVX2", keys413, challengeOn("avx2", cEntry), 1.2},
	{"10k-avx2", "Challenge, 10,000 keys, AVX2", keys10k, challengeOn("avx2", cEntry), 2},
	{"413-portable", "Challenge, 413 keys, portable", keys413, challengeOn("portable", goEntry), 1.5},

	{"csv-hosts", "CSV, four statistics by host", metrics, byHost, 7},
	{"csv-ratio", "CSV, stddev and a sum of ratios", metrics, ratioByHost, 3},
	{"csv-p99", "CSV, exact p99 by hour and service", metrics, p99ByHour, 6},
	{"csv-gzip", "One gzip CSV", gzipped, byHost, 1.25},
	{"csv-files", "10,000 small files", smallFiles, byHost, 2},
	{"csv-tiny", "A small CSV", metrics.withRows(minRows), byHost, 0},
	{"csv-join", "A join to a million rows", orders(5).withRows(5e6), byTier, 2},

	{"keys-top", "5 M keys, top 10 by sum", orders(4), topUsers, 3},
	{"keys-all", "5 M keys, every group printed", orders(4), allUsers, 3},
	{"keys-median", "5 M keys, top 10 by median", orders(4), topMedians, 3},
	{"keys-distinct", "5 M keys, distinct", orders(4), distinctUsers, 3},
	{"keys-spill", "5 M keys, top 10 within 400 MiB", orders(4), topUsersIn400MiB, 3},
	{"keys-million", "A million keys", challenge(1e6, "", 5e6), minMeanMax, 2},

	{"log-jsonl", "JSON lines, two keys, one nested", events, byServiceAndStatus, 5},
	{"log-logfmt", "logfmt, durations by service", logfmtLog, durations, 7},
	{"log-access", "Access log, by path and status", accessLog, byPathAndStatus, 6},
	{"log-routes", "Access log, paths that never repeat, by route", routesLog, byRoute, 5},
	{"log-cri", "JSON lines inside CRI", criLog, byServiceAndStatus, 5},
	{"log-syslog", "syslog, by host and program, with a text filter", syslog, slowPrograms, 3},
	{"log-pattern", "A log4j log, --pattern with five groups", log4jLog, byLogger, 5},
	{"app-levels", "An application's log, by hour and level", log4jLog, byHourAndLevel, 5},
	{"app-templates", "An application's log, by template", log4jLog, byTemplate, 4},

	{"overview-access", "The overview of an access log", accessLog.withRows(1e6), webOverview, 40},
	{"overview-csv", "The overview of a CSV", metrics, tableOverview, 8},
	{"six-queries", "Six queries in one run", metrics, sixQueries, 1.5},
	{"pipe", "pipe into wc -l, 16 MiB ranges", metrics, countLines, 2},

	{"shape-one-key", "One key", challenge(1, "", 20e6), minMeanMax, 1},
	{"shape-sorted", "Sorted keys", sortedKeys, minMeanMax, 1},
	{"shape-prefix", "40-byte keys with a shared prefix", prefixedKeys, minMeanMax, 1},
	{"shape-new-keys", "Keys that keep appearing", arrivingKeys, minMeanMax, 1},
	{"shape-floats", "Long floats", longFloats, minMeanMax, 1},

	{"workers-413", "CPU that each further worker adds: Challenge, 413 keys", keys413, perWorker(minMeanMax), 6},
	{"workers-10k", "CPU that each further worker adds: Challenge, 10,000 keys", keys10k, perWorker(minMeanMax), 15},
	{"workers-csv", "CPU that each further worker adds: CSV by host", metrics, perWorker(byHost), 6},
	{"workers-access", "CPU that each further worker adds: Access log, by path and status", accessLog, perWorker(byPathAndStatus), 9},
}
