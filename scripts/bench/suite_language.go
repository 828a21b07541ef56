package main

import (
	"fmt"
	"strings"
)

// Apart from service and store, no column of the unique table repeats a value, so
// remembering a result gains nothing. y is missing in one row of ten.
const (
	uniqueHeader = "id,service,store,time,x,y,counter,took,name,ip,path,url,day\n"
	uniqueSQL    = `read_csv('FILE', auto_detect=false, header=true, columns={id: 'BIGINT', service: 'VARCHAR', store: 'VARCHAR', time: 'TIMESTAMP',
		x: 'DOUBLE', y: 'DOUBLE', counter: 'BIGINT', took: 'VARCHAR', name: 'VARCHAR', ip: 'VARCHAR', path: 'VARCHAR', url: 'VARCHAR', day: 'VARCHAR'})`
)

var (
	unique = composed("unique", ".csv", 1e6, uniqueHeader, uniqueRow)
	stores = composed("stores", ".csv", minRows, "code,region\n", func(b []byte, d *draw) []byte {
		return fmt.Appendf(b, "s%d,%s", d.row, d.pick(regions))
	})
)

func uniqueRow(b []byte, d *draw) []byte {
	m, n := shuffled(d.row, d.rows), reshuffled(d.row, d.rows)
	// The last digit keeps x off the edges of bins, where a peer's floats could go either way.
	x, y := hundredths(int(m))+"3", hundredths(int(n+1))
	if d.IntN(10) == 0 {
		y = ""
	}
	counter := 7 * (d.row % (d.rows/2 + 1)) // it restarts once
	return fmt.Appendf(b, "%d,%s,s%d,%s,%s,%s,%d,%dms,%c%x-%s,10.%d.%d.%d,/%s/%d/items/%d,/find?page=%d&q=tea+%x,%s",
		d.row, d.pick(services), d.IntN(minRows), d.time().Format("2006-01-02T15:04:05.000Z"), x, y, counter+d.row/(d.rows/2+1), n,
		"AkMz"[d.IntN(4)], m, d.pick(regions), m>>16&255, m>>8&255, m&255, d.pick(services), m, n, d.IntN(40), n,
		d.time().Format("02/01/2006 15:04:05.000"))
}

// onUnique is a workload on the unique table, which is t in the SQL. None may lose to DuckDB.
func onUnique(name, title string, args []string, sql string) workload {
	return workload{
		name: name, title: "`" + title + "`", target: 1, input: unique, args: args,
		rivals: []rival{duckDB("WITH t AS NOT MATERIALIZED (FROM " + uniqueSQL + ") " + sql)},
	}
}

// perService times statistics, and so whatever functions are inside them.
func perService(name, stat, sql string) workload {
	return onUnique(name, stat, query("service", stat), "SELECT service, "+sql+" FROM t GROUP BY 1 ORDER BY 1")
}

// asKey times an expression with few different results.
func asKey(name, key, sql string) workload {
	return onUnique(name, key, query(key, "count"), "SELECT "+sql+", count(*) FROM t GROUP BY 1 ORDER BY 1")
}

// hourlySQL spells the hour as rowfold does, once for each group.
func hourlySQL(inner string) string {
	return "SELECT strftime(hour, '%Y-%m-%dT%H:%M:%SZ'), * EXCLUDE hour FROM (" + inner + ") ORDER BY 1"
}

func functionsSuite() []workload {
	// The lengths of a function's results stand for them in the answer.
	text := func(name, ours, sql string) workload {
		return perService(name, "sum(length("+ours+"))", "sum(length("+sql+"))")
	}
	return []workload{
		perService("add", "sum(x + y - id)", "sum(x + y - id)"),
		perService("multiply", "sum(x * y)", "sum(x * y)"),
		perService("divide", "sum(x / y)", "sum(x / y)"),
		perService("compare", "count(x > y)", "count_if(x > y)"),
		perService("in", "count(id not in (3, 50, 700, 9000))", "count_if(id NOT IN (3, 50, 700, 9000))"),
		perService("match", "count(name ~ '[0-9]a.*-eu')", "count_if(regexp_matches(name, '[0-9]a.*-eu'))"),
		perService("floor", "sum(floor(x))", "sum(floor(x))"),
		perService("abs", "sum(abs(x - y))", "sum(abs(x - y))"),
		perService("round", "sum(round(x, 1))", "sum(round(x, 1))"),
		perService("if", "sum(if(x > 1000, x, id))", "sum(if(x > 1000, x, id))"),
		perService("coalesce", "mean(coalesce(y, 0))", "avg(coalesce(y, 0))"),
		perService("ms", "sum(ms(took))", "sum(took[:-3]::BIGINT)"),
		perService("time", "count(time(day, '%d/%m/%Y %H:%M:%S.%f') >= '2026-03-07')", "count_if(strptime(day, '%d/%m/%Y %H:%M:%S.%g') >= '2026-03-07')"),
		perService("lower", "count(lower(name) >= 'l')", "count_if(lower(name) >= 'l')"),
		perService("upper", "count(upper(name) >= 'L')", "count_if(upper(name) >= 'L')"),
		text("length", "name", "name"),
		// Spaces around a cell are dropped as it is read.
		text("trim", "trim(name || '  ')", "trim(name || '  ')"),
		text("concat", "name || '/' || ip", "name || '/' || ip"),
		text("substr", "substr(name, 3, 12)", "substr(name, 3, 12)"),
		text("split", "split(path, '/', 3)", "split_part(path, '/', 3)"),
		text("extract", "extract(path, 'items/([0-9]+)')", "regexp_extract(path, 'items/([0-9]+)', 1)"),
		text("replace", "replace(path, '[0-9]+', 'N')", "regexp_replace(path, '[0-9]+', 'N', 'g')"),
		text("param", "param(url, 'q')", "url_decode(regexp_extract(url, '[?&]q=([^&]*)', 1))"),
		asKey("route", "route(path)", "regexp_replace(path, '"+idSegments+"', '/:id', 'g')"),
		asKey("subnet", "subnet(ip, 24)", `regexp_replace(ip, '\d+$', '0/24')`),
		asKey("bin", "bin(x, 250)", "floor(x / 250) * 250"),
		asKey("logbin", "logbin(x)", "10 ** floor(log10(x)) * CASE WHEN x >= 5 * 10 ** floor(log10(x)) THEN 5 WHEN x >= 2 * 10 ** floor(log10(x)) THEN 2 ELSE 1 END"),
		asKey("strftime", "strftime(time, '%a %H')", "strftime(time, '%a %H')"),
		onUnique("bucket", "bucket(time, '1h')", query("bucket(time, '1h')", "count"), hourlySQL("SELECT date_trunc('hour', time) AS hour, count(*) FROM t GROUP BY 1")),
	}
}

func statisticsSuite() []workload {
	return []workload{
		perService("count", "count(y)", "count(y)"),
		perService("sum", "sum(x)", "sum(x)"),
		perService("min-max", "min(x),max(x)", "min(x), max(x)"),
		perService("min-max-time", "max(time) - min(time)", "epoch(max(time) - min(time))"),
		perService("mean", "mean(x)", "avg(x)"),
		perService("stddev", "stddev(x)", "stddev(x)"),
		perService("median", "median(x)", "median(x)"),
		perService("p99", "p99(x)", "quantile_cont(x, 0.99)"),
		perService("distinct-numbers", "distinct(x)", "count(DISTINCT x)"),
		perService("distinct-text", "distinct(path)", "count(DISTINCT path)"),
		perService("filter", "mean(x) filter (where y > 1000)", "avg(x) FILTER (y > 1000)"),
		perService("share", "share(sum(x))", "sum(x) / sum(sum(x)) OVER ()"),
		perService("arg-min-max", "arg_min(path, x),arg_max(path, x)", "arg_min(path, x), arg_max(path, x)"),
		perService("first-last", "first(path),last(path)", "arg_min(path, id), arg_max(path, id)"),
		perService("first-last-time", "first(x, time),last(x, time)", "arg_min(x, time), arg_max(x, time)"),
		// DuckDB's own mode breaks ties by no rule.
		onUnique("mode", "mode(path)", query("service", "mode(path)"),
			"SELECT service, arg_min(path, (-n, path)) FROM (SELECT service, path, count(*) AS n FROM t GROUP BY 1, 2) GROUP BY 1 ORDER BY 1"),
		onUnique("rate", "rate(counter, time)", query("service", "rate(counter, time)"),
			`SELECT service, sum(if(rise < 0, counter, rise)) / epoch(max(time) - min(time))
			FROM (SELECT service, time, counter, counter - lag(counter) OVER (PARTITION BY service ORDER BY time) AS rise FROM t) GROUP BY 1 ORDER BY 1`),
	}
}

// shapingSuite times the flags that choose rows or shape a result. Most have a group for every row.
func shapingSuite() []workload {
	join := onUnique("join", "--join", query("region", "count,sum(x)", "--join", "LOOKUP", "--on", "store=code"),
		"SELECT region, count(*), sum(x) FROM t LEFT JOIN read_csv('LOOKUP') ON store = code GROUP BY 1 ORDER BY 1")
	join.lookup = &stores
	return []workload{
		onUnique("having", "--having", query("path", "sum(x) as total", "--having", "total < 50"),
			"SELECT path, sum(x) AS total FROM t GROUP BY 1 HAVING total < 50 ORDER BY 1"),
		onUnique("sort", "--sort", query("service,path", "sum(x) as total", "--sort", "service,total desc"),
			"SELECT service, path, sum(x) FROM t GROUP BY 1, 2 ORDER BY 1, 3 DESC"),
		onUnique("top", "--top", query("path", "sum(x) as total", "--sort", "total desc", "--top", "10"),
			"SELECT path, sum(x) FROM t GROUP BY 1 ORDER BY 2 DESC LIMIT 10"),
		onUnique("per", "--per", query("service,path", "sum(x) as total", "--sort", "service,total desc", "--top", "3", "--per", "service"),
			"SELECT service, path, sum(x) AS total FROM t GROUP BY 1, 2 QUALIFY row_number() OVER (PARTITION BY service ORDER BY total DESC) <= 3 ORDER BY 1, 3 DESC"),
		onUnique("total", "--total", query("service", "count,median(x)", "--total"),
			"SELECT coalesce(service, 'Total'), count(*), median(x) FROM t GROUP BY ROLLUP (service) ORDER BY service"),
		onUnique("pivot", "--pivot", query("store,service", "sum(x)", "--pivot", "service"),
			"FROM (SELECT store, service, x FROM t) PIVOT (sum(x) FOR service IN ('"+strings.Join(services, "', '")+"')) ORDER BY 1"),
		onUnique("fill", "--fill", query("bucket(time, '1h')", "count", "--where", "id < 100 or time >= '2026-03-10'", "--fill"),
			hourlySQL(`WITH counts AS (SELECT date_trunc('hour', time) AS hour, count(*) AS n FROM t WHERE id < 100 OR time >= '2026-03-10' GROUP BY 1)
				SELECT hour, coalesce(n, 0) FROM (SELECT unnest(generate_series(min(hour), max(hour), INTERVAL 1 HOUR)) AS hour FROM counts) LEFT JOIN counts USING (hour)`)),
		onUnique("since", "--since", query("service", "count,sum(x)", "--since", "2026-03-05", "--until", "2026-03-09 12:00", "--time", "time"),
			"SELECT service, count(*), sum(x) FROM t WHERE time >= '2026-03-05' AND time < '2026-03-09 12:00' GROUP BY 1 ORDER BY 1"),
		join,
	}
}
