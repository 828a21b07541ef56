package filelist

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// reserved matches what Hadoop, Spark and AWS's load balancers write beside their data. Hadoop itself hides
// every name that starts with _, but that would silently lose logs such as nginx's _.access.log.
const reserved = "{_SUCCESS,_temporary,_{started,committed}_*,_{,common_,spark_}metadata,ELB*LogTestFile}"

// isHidden says whether a search leaves out a file or directory of this name.
func isHidden(name string) bool {
	mayBeReserved := strings.HasPrefix(name, "_") || strings.HasPrefix(name, "ELB")
	return strings.HasPrefix(name, ".") || mayBeReserved && doublestar.MatchUnvalidated(reserved, name)
}

// hides says whether a path has a hidden name that a pattern does not ask for, by spelling its first letter.
func hides(pattern, path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		spells := func(part string) bool {
			return strings.HasPrefix(part, name[:1]) && doublestar.MatchUnvalidated(part, name)
		}
		if isHidden(name) && !slices.ContainsFunc(strings.Split(pattern, "/"), spells) {
			return true
		}
	}
	return false
}
