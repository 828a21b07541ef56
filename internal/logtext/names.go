package logtext

import (
	"slices"
	"strings"
)

// The names that loggers give the parts of a record, the likeliest first.
var (
	TimeNames    = Names{"time", `@timestamp`, "timestamp", "ts", "t", "datetime", "asctime", "@t", "t.$date", "__REALTIME_TIMESTAMP", "date"}
	LevelNames   = Names{"level", "lvl", "severity", "levelname", "log.level", "loglevel", "log_level", "level_name", "severity_text", "severityText", "@l"}
	MessageNames = Names{"msg", "message", "event", "fields.message", "@m", "@mt"}
)

// Names are those that one part of a record may have.
type Names []string

// Has says whether a name is one of them, in any letter case.
func (n Names) Has(name string) bool {
	return slices.ContainsFunc(n, func(known string) bool { return strings.EqualFold(known, name) })
}
