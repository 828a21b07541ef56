package filelist

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Objects have keys and no directories. These functions apply the rules of [Search] to keys.

// Under says whether the search of a directory would find a key.
func Under(dir, key string) bool {
	below, isBelow := strings.CutPrefix("/"+key, strings.TrimSuffix("/"+dir, "/")+"/")
	return isBelow && !hides("", below)
}

// Match says whether the search of a pattern would find a key. The root is what the
// pattern matches: the key, or a directory on the way to it.
func Match(pattern, key string) (root string, found bool) {
	if !IsPattern(pattern) {
		return "", false
	}
	pattern, onlyDirs := strings.CutSuffix(pattern, "/")
	for end, c := range []byte(key + "/") {
		root, below := key[:end], key[end:]
		if c != '/' || below == "" && onlyDirs {
			continue
		}
		// A malformed pattern matches nothing.
		if matches, _ := doublestar.Match(pattern, root); matches && !hides(pattern, root) && !hides("", below) {
			return root, true
		}
	}
	return "", false
}
