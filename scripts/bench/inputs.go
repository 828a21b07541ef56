package main

import (
	"fmt"
	"strconv"
)

// How the peers read each kind of input. Its columns are declared, which spares them a guess.
var (
	pairsTable = spellings{duckDB: `read_csv('FILE', auto_detect=false, header=false, delim=';', quote='', columns={k: 'VARCHAR', v: 'DOUBLE'})`}

	metricsTable = spellings{
		duckDB: `read_csv('FILE', auto_detect=false, header=true, columns={time: 'TIMESTAMP', host: 'VARCHAR',
			service: 'VARCHAR', region: 'VARCHAR', status: 'INTEGER', latency: 'DOUBLE', bytes: 'BIGINT'})`,
		polars: `pl.scan_csv('FILE', schema={'time': pl.String, 'host': pl.String, 'service': pl.String,
			'region': pl.String, 'status': pl.Int32, 'latency': pl.Float64, 'bytes': pl.Int64})`,
		clickHouse: `file('FILE', CSVWithNames, 'time String, host String, service String, region String, status Int32, latency Float64, bytes Int64')`,
	}
	ordersTable = spellings{
		duckDB:     `read_csv('FILE', auto_detect=false, header=true, columns={"user": 'VARCHAR', region: 'VARCHAR', quantity: 'INTEGER', amount: 'DOUBLE'})`,
		polars:     `pl.scan_csv('FILE', schema={'user': pl.String, 'region': pl.String, 'quantity': pl.Int32, 'amount': pl.Float64})`,
		clickHouse: `file('FILE', CSVWithNames, 'user String, region String, quantity Int32, amount Float64')`,
	}
	accessTable = spellings{
		duckDB: `read_csv('FILE', auto_detect=false, header=false, delim=' ', quote='"', columns={ip: 'VARCHAR', ident: 'VARCHAR', who: 'VARCHAR',
			time: 'VARCHAR', zone: 'VARCHAR', request: 'VARCHAR', status: 'INTEGER', bytes: 'BIGINT', referer: 'VARCHAR', agent: 'VARCHAR'})`,
		polars: `pl.scan_csv('FILE', has_header=False, separator=' ', schema={**dict.fromkeys(['ip', 'ident', 'who', 'time', 'zone', 'request'], pl.String),
			'status': pl.Int32, 'bytes': pl.Int64, 'referer': pl.String, 'agent': pl.String})`,
	}
	linesTable = spellings{
		duckDB: `read_csv('FILE', auto_detect=false, header=false, delim=e'\x01', quote='', columns={line: 'VARCHAR'})`,
		polars: `pl.scan_csv('FILE', has_header=False, separator='\x01', quote_char=None, schema={'line': pl.String})`,
	}
	eventsTable = spellings{
		duckDB: `read_ndjson('FILE', columns={service: 'VARCHAR', http: 'STRUCT(status INTEGER)', latency: 'DOUBLE'})`,
		polars: `pl.scan_ndjson('FILE', schema=` + eventSchema + `)`,
	}
	criTable = spellings{
		duckDB: `(SELECT e.* FROM (SELECT from_json(line[instr(line, '{'):],
			'{"service": "VARCHAR", "http": {"status": "INTEGER"}, "latency": "DOUBLE"}') AS e FROM ` + linesTable[duckDB] + `))`,
		polars: linesTable[polars] + `.select(c('line').str.splitn(' ', 4).struct[3].str.json_decode(pl.Struct(` + eventSchema + `)).struct.unnest())`,
	}
)

const (
	eventSchema   = `{'service': pl.String, 'http': pl.Struct({'status': pl.Int32}), 'latency': pl.Float64}`
	metricsHeader = "time,host,service,region,status,latency,bytes\n"
)

var (
	keys413 = challenge(413, "stations-413.txt", 200e6)
	keys10k = challenge(10_000, "stations-10k.txt", 200e6)

	metrics    = composed("metrics.csv", 20e6, metricsTable, metricsHeader, metricsRow)
	gzipped    = composed("metrics.csv.gz", 5e6, metricsTable, metricsHeader, metricsRow)
	smallFiles = input{name: "small-files", rows: 1e6, rowsEach: 100, tables: metricsTable, header: metricsHeader, appendRow: metricsRow}
	users      = composed("users.csv", 1e6, nil, "user,tier\n", func(b []byte, d *draw) []byte {
		return fmt.Appendf(b, "u%08d,tier-%d", d.row, d.IntN(10))
	})

	events    = composed("events.jsonl", 5e6, eventsTable, "", eventRow)
	criLog    = composed("cri.log", 5e6, criTable, "", criRow)
	accessLog = composed("access.log", 5e6, accessTable, "", accessRow)
	routesLog = composed("routes.log", 5e6, accessTable, "", routeRow)
	logfmtLog = composed("app.log", 5e6, linesTable, "", logfmtRow)
	syslog    = composed("syslog.log", 5e6, linesTable, "", syslogRow)
	log4jLog  = composed("log4j.log", 5e6, linesTable, "", log4jRow)

	sortedKeys = pairs("sorted.txt", 20e6, "sensor-%04d", func(d *draw) int64 { return d.row * 1000 / d.rows })
	// The keys differ only in their last four bytes.
	prefixedKeys = pairs("prefixed.txt", 10e6, "plant/north/line-07/cabinet-3/probe-%04d", func(d *draw) int64 { return d.Int64N(1000) })
	// A window of 1,000 live keys moves on by one key every 50 rows.
	arrivingKeys = pairs("arriving.txt", 10e6, "job-%d", func(d *draw) int64 { return d.row/50 + d.Int64N(1000) })
	longFloats   = composed("floats.txt", 10e6, pairsTable, "", func(b []byte, d *draw) []byte {
		return strconv.AppendFloat(fmt.Appendf(b, "probe-%d;", d.IntN(413)), 20+10*d.NormFloat64(), 'f', -1, 64)
	})
)

// challenge is a key;value file from rowfold's own generator.
func challenge(keys int, stations string, rows int64) input {
	return input{name: fmt.Sprintf("keys-%d.txt", keys), rows: rows, tables: pairsTable, keys: keys, stations: stations}
}

// composed is a file whose rows come from appendRow.
func composed(name string, rows int64, tables spellings, header string, appendRow func([]byte, *draw) []byte) input {
	return input{name: name, rows: rows, tables: tables, header: header, appendRow: appendRow}
}

// orders has one user for every rowsPerUser rows, in no order.
func orders(rowsPerUser int64) input {
	return composed(fmt.Sprintf("orders-%d-each.csv", rowsPerUser), 20e6, ordersTable, "user,region,quantity,amount\n", func(b []byte, d *draw) []byte {
		users := d.rows / rowsPerUser
		user := d.Int64N(users)
		if d.row%rowsPerUser == 0 { // these rows visit every user once
			user = shuffled(d.row/rowsPerUser, users)
		}
		return fmt.Appendf(b, "u%08d,%s,%d,%.2f", user, d.pick(regions), 1+d.IntN(12), d.amount(25))
	})
}

// pairs is a key;value file whose keys are numbers put through format.
func pairs(name string, rows int64, format string, key func(*draw) int64) input {
	return composed(name, rows, pairsTable, "", func(b []byte, d *draw) []byte {
		return strconv.AppendFloat(append(fmt.Appendf(b, format, key(d)), ';'), float64(d.IntN(700)-200)/10, 'f', 1, 64)
	})
}
