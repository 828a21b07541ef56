package main

const (
	accessSQL = `read_csv('FILE', auto_detect=false, header=false, delim=' ', quote='"', columns={
		ip: 'VARCHAR', ident: 'VARCHAR', who: 'VARCHAR', time: 'VARCHAR', zone: 'VARCHAR',
		request: 'VARCHAR', status: 'INTEGER', bytes: 'BIGINT', referer: 'VARCHAR', agent: 'VARCHAR'})`

	// These give each line of a file as the column line.
	linesSQL   = `read_csv('FILE', auto_detect=false, header=false, delim=e'\x01', quote='', columns={line: 'VARCHAR'})`
	linesFrame = `pl.scan_csv('FILE', has_header=False, separator='\x01', quote_char=None, schema={'line': pl.String})`

	// idSegments matches what route folds in the generated paths.
	idSegments = `/([0-9a-f-]{36}|[0-9]+)`

	log4jPattern = `^(?P<time>\S+ \S+) (?P<level>\w+) +\[(?P<thread>[^\]]+)\] (?P<logger>\S+) - (?P<msg>.*)`
)

func logWorkloads() []workload {
	return []workload{{
		name: "jsonl", title: "JSON lines, two keys, one nested", target: 5,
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
				FROM ` + accessSQL + `
				GROUP BY 1, 2 ORDER BY 1, 2`),
			polars(`pl.scan_csv('FILE', has_header=False, separator=' ', schema={
					**dict.fromkeys(['ip', 'ident', 'who', 'time', 'zone', 'request'], pl.String),
					'status': pl.Int32, 'bytes': pl.Int64, 'referer': pl.String, 'agent': pl.String})
				.group_by(c('request').str.splitn(' ', 3).struct[1].str.splitn('?', 2).struct[0].alias('path'), 'status')
				.agg(pl.len(), c('bytes').sum()).sort('path', 'status')`),
		},
	}, {
		name: "route", title: "Access log, paths that never repeat, by route", target: 5,
		input: routesLog, args: query("route(path)", "count,share(count),arg_max(path, bytes)"),
		rivals: []rival{duckDB(`SELECT regexp_replace(path, '` + idSegments + `', '/:id', 'g'), count(*), count(*) / sum(count(*)) OVER (), arg_max(path, bytes)
			FROM (SELECT split_part(request, ' ', 2) AS path, bytes FROM ` + accessSQL + `) GROUP BY 1 ORDER BY 1`)},
	}, {
		name: "cri", title: "JSON lines inside CRI", target: 6,
		input: criLog, args: query("service,http.status", "count,mean(latency),max(latency)"),
		rivals: []rival{
			duckDB(eventsFrom(`line[instr(line, '{'):]`, linesSQL)),
			polars(linesFrame + `.select(c('line').str.splitn(' ', 4).struct[3].str.json_decode(
					pl.Struct({'service': pl.String, 'http': pl.Struct({'status': pl.Int32}), 'latency': pl.Float64})).struct.unnest())
				.group_by('service', c('http').struct.field('status'))
				.agg(pl.len(), c('latency').mean().alias('mean'), c('latency').max()).sort('service', 'status')`),
		},
	}, {
		name: "syslog", title: "syslog, by host and program, with a text filter", target: 3,
		input: syslog, args: query("host,program", "count", "--where", "msg ~ 'slow'"),
		rivals: []rival{
			duckDB(`SELECT m.host, m.program, count(*) FROM (
				SELECT regexp_extract(line, '^.{16}(\S+) ([^\[:]+)', ['host', 'program']) AS m FROM ` + linesSQL + ` WHERE contains(line, 'slow'))
				GROUP BY 1, 2 ORDER BY 1, 2`),
			polars(linesFrame + `.filter(c('line').str.contains('slow', literal=True))
				.select(c('line').str.extract_groups(r'^.{16}(?P<host>[^ ]+) (?P<program>[^\[:]+)').struct.unnest())
				.group_by('host', 'program').len().sort('host', 'program')`),
		},
	}, {
		name: "pattern", title: "A log4j log, --pattern with five groups", target: 5,
		input: log4jLog, args: query("level,logger", "count", "--pattern", log4jPattern),
		rivals: []rival{
			duckDB(`SELECT m.level, m.logger, count(*) FROM (
				SELECT regexp_extract(line, '` + log4jPattern + `', ['time', 'level', 'thread', 'logger', 'msg']) AS m FROM ` + linesSQL + `)
				GROUP BY 1, 2 ORDER BY 1, 2`),
			polars(linesFrame + `.select(c('line').str.extract_groups(r'` + log4jPattern + `').struct.unnest())
				.group_by('level', 'logger').len().sort('level', 'logger')`),
		},
	}}
}

// eventsFrom is the question about events, for JSON that an expression finds in a table.
func eventsFrom(json, table string) string {
	return `SELECT e.service, e.http.status, count(*), avg(e.latency), max(e.latency) FROM (
		SELECT from_json(` + json + `, '{"service": "VARCHAR", "http": {"status": "INTEGER"}, "latency": "DOUBLE"}') AS e FROM ` + table + `)
		GROUP BY 1, 2 ORDER BY 1, 2`
}
