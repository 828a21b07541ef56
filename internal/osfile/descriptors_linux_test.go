package osfile

import (
	"os"
	"regexp"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

func TestGrowEnlargesTheTable(t *testing.T) {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	grow()
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		t.Fatal(err)
	}
	size, _ := strconv.ParseUint(string(regexp.MustCompile(`FDSize:\s+(\d+)`).FindSubmatch(status)[1]), 10, 64)
	if size < min(limit.Cur, ample) {
		t.Errorf("the table has room for %d", size)
	}
}
