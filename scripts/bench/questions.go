package main

import (
	"fmt"
	"strings"
)

// A question is a query as rowfold and each peer spell it. In any spelling,
// FILE stands for the input and SECOND for the second input.
type question struct {
	args   string // for rowfold, as in a shell; FILE goes last unless it is there
	peers  spellings
	kernel string // if empty, -kernel decides
	second input

	compare     func(ours, theirs []byte) error // compareRows if nil
	commandOnly bool                            // no single call of the library asks it
	perWorker   bool                            // measure the CPU that each further worker adds, and not the time
}

// spellings are SQL that reads TABLE, methods of a Polars frame, or else a command's arguments.
type spellings map[*peer]string

func challengeOn(kernel string, entry *peer) question {
	return question{kernel: kernel, peers: spellings{entry: map[*peer]string{cEntry: "FILE CORES", goEntry: "FILE"}[entry]}}
}

func perWorker(q question) question {
	return question{args: q.args, commandOnly: true, perWorker: true}
}

const (
	topArgs   = `--by user --stat 'sum(amount) as total' --sort total --desc --top 10`
	topSQL    = `SELECT "user", sum(amount) FROM TABLE GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`
	topFrame  = `.sort('amount', 'user', descending=[True, False]).head(10)`
	hostSQL   = `SELECT host, count(*), avg(latency), max(latency), sum(bytes) FROM TABLE GROUP BY 1 ORDER BY 1`
	ratioSQL  = `SELECT host, stddev_samp(latency), sum(bytes / latency) FROM TABLE GROUP BY 1 ORDER BY 1`
	usersSQL  = `SELECT "user", sum(amount) FROM TABLE GROUP BY 1 ORDER BY 1`
	uniqueSQL = `SELECT count(DISTINCT "user") FROM TABLE`

	log4jPattern = `^(?P<time>\S+ \S+) (?P<level>\w+) +\[(?P<thread>[^\]]+)\] (?P<logger>\S+) - (?P<msg>.*)`
)

// Questions about tables.
var (
	minMeanMax = question{peers: spellings{duckDB: `SELECT k, min(v), avg(v), max(v) FROM TABLE GROUP BY 1 ORDER BY 1`}}

	byHost = question{args: `--by host --stat 'count,mean(latency),max(latency),sum(bytes)'`, peers: spellings{
		duckDB: hostSQL, clickHouse: hostSQL,
		polars: `.group_by('host').agg(pl.len(), c('latency').mean().alias('mean'), c('latency').max(), c('bytes').sum()).sort('host')`,
	}}
	ratioByHost = question{args: `--by host --stat 'stddev(latency),sum(bytes / latency)'`, peers: spellings{
		duckDB: ratioSQL, clickHouse: ratioSQL,
		polars: `.group_by('host').agg(c('latency').std(), (c('bytes') / c('latency')).sum()).sort('host')`,
	}}
	// Cutting the text of a time is quicker for Polars and ClickHouse than parsing it.
	p99ByHour = question{args: `--by "bucket(time,'1h'),service" --stat 'count,count(status >= 500),p99(latency)'`, peers: spellings{
		duckDB: `SELECT strftime(hour, '%Y-%m-%dT%H:%M:%SZ'), * EXCLUDE hour FROM (SELECT date_trunc('hour', time) AS hour, service,
			count(*), count_if(status >= 500), quantile_cont(latency, 0.99) FROM TABLE GROUP BY 1, 2) ORDER BY 1, 2`,
		clickHouse: `SELECT hour || ':00:00Z', * EXCEPT hour FROM (SELECT substring(time, 1, 13) AS hour, service,
			count(), countIf(status >= 500), quantileExactInclusive(0.99)(latency) FROM TABLE GROUP BY 1, 2) ORDER BY hour, service`,
		polars: `.group_by(c('time').str.slice(0, 13), 'service').agg(pl.len(), (c('status') >= 500).sum(), c('latency').quantile(0.99, 'linear'))
			.with_columns(c('time') + ':00:00Z').sort('time', 'service')`,
	}}
	byTier = question{args: `--by tier --stat 'count,sum(amount)' --join SECOND --on user`, second: users, peers: spellings{
		duckDB: `SELECT tier, count(*), sum(amount) FROM TABLE LEFT JOIN read_csv('SECOND') USING ("user") GROUP BY 1 ORDER BY 1`,
	}}

	topUsers = question{args: topArgs, peers: spellings{
		duckDB: topSQL, clickHouse: topSQL, polars: `.group_by('user').agg(c('amount').sum())` + topFrame,
	}}
	topUsersIn400MiB = question{args: topArgs + " --memory 400MiB", peers: spellings{duckDB: "SET memory_limit = '400MiB';" + topSQL}}
	allUsers         = question{args: `--by user --stat 'sum(amount)'`, peers: spellings{
		duckDB: usersSQL, clickHouse: usersSQL, polars: `.group_by('user').agg(c('amount').sum()).sort('user')`,
	}}
	topMedians = question{args: `--by user --stat 'median(amount) as middle' --sort middle --desc --top 10`, peers: spellings{
		duckDB:     `SELECT "user", median(amount) FROM TABLE GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`,
		clickHouse: `SELECT "user", quantileExactInclusive(0.5)(amount) FROM TABLE GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`,
		polars:     `.group_by('user').agg(c('amount').median())` + topFrame,
	}}
	distinctUsers = question{args: `--stat 'distinct(user)'`, peers: spellings{
		duckDB: uniqueSQL, clickHouse: uniqueSQL, polars: `.select(c('user').n_unique())`,
	}}
)

// Questions about logs.
var (
	byServiceAndStatus = question{args: `--by service,http.status --stat 'count,mean(latency),max(latency)'`, peers: spellings{
		duckDB: `SELECT service, http.status, count(*), avg(latency), max(latency) FROM TABLE GROUP BY 1, 2 ORDER BY 1, 2`,
		polars: `.group_by('service', c('http').struct.field('status'))
			.agg(pl.len(), c('latency').mean().alias('mean'), c('latency').max()).sort('service', 'status')`,
	}}
	durations = question{args: `--by service --stat 'count,mean(ms(took)),max(ms(took))'`, peers: spellings{
		duckDB: `SELECT service, count(*), avg(ms), max(ms) FROM (
			SELECT regexp_extract(line, ' service=(\S+)', 1) AS service, regexp_extract(line, ' took=(\S+)', 1) AS took,
			CASE WHEN suffix(took, 'ms') THEN took[:-3]::DOUBLE ELSE took[:-2]::DOUBLE * 1000 END AS ms FROM TABLE) GROUP BY 1 ORDER BY 1`,
		polars: `.select(service=c('line').str.extract(r' service=([^ ]+)'), took=c('line').str.extract(r' took=([^ ]+)'))
			.select('service', ms=c('took').str.strip_chars_end('ms').cast(pl.Float64) * pl.when(c('took').str.ends_with('ms')).then(1).otherwise(1000))
			.group_by('service').agg(pl.len(), c('ms').mean().alias('mean'), c('ms').max()).sort('service')`,
	}}
	byPathAndStatus = question{args: `--by path,status --stat 'count,sum(bytes)'`, peers: spellings{
		duckDB: `SELECT split_part(split_part(request, ' ', 2), '?', 1), status, count(*), sum(bytes) FROM TABLE GROUP BY 1, 2 ORDER BY 1, 2`,
		polars: `.group_by(c('request').str.splitn(' ', 3).struct[1].str.splitn('?', 2).struct[0].alias('path'), 'status')
			.agg(pl.len(), c('bytes').sum()).sort('path', 'status')`,
	}}
	byRoute = question{args: `--by 'route(path)' --stat 'count,share(count),arg_max(path, bytes)'`, peers: spellings{
		duckDB: `SELECT regexp_replace(path, '/([0-9a-f-]{36}|[0-9]+)', '/:id', 'g'), count(*), count(*) / sum(count(*)) OVER (), arg_max(path, bytes)
			FROM (SELECT split_part(request, ' ', 2) AS path, bytes FROM TABLE) GROUP BY 1 ORDER BY 1`,
	}}
	slowPrograms = question{args: `--by host,program --where "msg ~ 'slow'"`, peers: spellings{
		duckDB: `SELECT m.host, m.program, count(*) FROM (SELECT regexp_extract(line, '^.{16}(\S+) ([^\[:]+)', ['host', 'program']) AS m
			FROM TABLE WHERE contains(line, 'slow')) GROUP BY 1, 2 ORDER BY 1, 2`,
		polars: `.filter(c('line').str.contains('slow', literal=True))
			.select(c('line').str.extract_groups(r'^.{16}(?P<host>[^ ]+) (?P<program>[^\[:]+)').struct.unnest())
			.group_by('host', 'program').len().sort('host', 'program')`,
	}}
	byLogger = question{args: `--by level,logger --pattern '` + log4jPattern + `'`, peers: spellings{
		duckDB: `SELECT m.level, m.logger, count(*) FROM (
			SELECT regexp_extract(line, '` + log4jPattern + `', ['time', 'level', 'thread', 'logger', 'msg']) AS m FROM TABLE) GROUP BY 1, 2 ORDER BY 1, 2`,
		polars: `.select(c('line').str.extract_groups(r'` + log4jPattern + `').struct.unnest()).group_by('level', 'logger').len().sort('level', 'logger')`,
	}}
	byHourAndLevel = question{args: `--by "bucket(time,'1h'),level"`, peers: spellings{
		polars: `.select(c('line').str.extract_groups(r'^(?P<hour>\S+ \d\d)\S+ (?P<level>\w+)').struct.unnest()).group_by('hour', 'level').len()
			.with_columns(c('hour').str.replace(' ', 'T') + ':00:00Z', c('level').str.to_lowercase()).sort('hour', 'level')`,
	}}
	// Masking digits gives other groups than template does, so only the counts' sum is compared.
	byTemplate = question{args: `--by 'template(msg)'`, compare: compareTotals, peers: spellings{
		polars: `.group_by(c('line').str.slice(30).str.replace_all(r'\d+', '<*>')).len().sort('line')`,
	}}
)

// Questions that are not one query.
var (
	webOverview = question{commandOnly: true, compare: countsAgree(`"total_requests": *(\d+)`), peers: spellings{
		goAccess: "FILE --log-format COMBINED --no-progress -o json",
	}}
	tableOverview = question{commandOnly: true, compare: countsAgree(`(\d+),[\d.]+\n$`), peers: spellings{duckDB: "FROM (SUMMARIZE FROM TABLE)"}}
	countLines    = question{args: "pipe --range-size 16MiB FILE -- wc -l", commandOnly: true, compare: compareTotals, peers: spellings{
		gnuParallel: "--pipepart --keep-order --block 16M -a FILE wc -l",
	}}
	sixQueries = question{
		args: "--queries SECOND -o markdown", commandOnly: true, compare: compareLines,
		second: input{name: "six-queries.toml", header: eachOfSix("[%s]\nby = %q\nstat = %q\n")},
		peers:  spellings{oneByOne: `-ec "` + eachOfSix(`'ROWFOLD' --kernel KERNEL --by %[2]s --stat '%[3]s' -o markdown FILE;`) + `"`},
	}
)

// eachOfSix puts the name, keys and statistics of each of six queries through format.
func eachOfSix(format string) (text string) {
	for _, query := range [][2]string{
		{"host", "count,mean(latency)"}, {"service", "count,max(latency)"}, {"region", "sum(bytes)"},
		{"status", "count"}, {"service,status", "mean(latency)"}, {"region,service", "mean(bytes)"},
	} {
		text += fmt.Sprintf(format, strings.ReplaceAll(query[0], ",", "-"), query[0], query[1])
	}
	return text
}
