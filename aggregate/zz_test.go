package aggregate_test

import (
	"bytes"
	"fmt"
	"os"
"github.com/rowfold/rowfold/reader/detect"
"runtime"
"golang.org/x/sys/unix"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/kernel"
)

func TestZZ(t *testing.T) {
	if os.Getenv("F") == "" { return }
	runtime.LockOSThread()
	f := must(os.Open(os.Getenv("F")))(t)
	mb, _ := strconv.Atoi(os.Getenv("MB"))
	text := must(syscall.Mmap(int(f.Fd()), 0, mb<<20, syscall.PROT_READ, syscall.MAP_SHARED|syscall.MAP_POPULATE))(t)
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	rows := bytes.Count(text, []byte{'\n'})
	q := ask{by: os.Getenv("BY"), stat: os.Getenv("STAT")}.query()
	plan, pairSource, err := aggregate.Prepare(q, os.Getenv("F"), text[:bytes.LastIndexByte(text[:64<<10], '\n')+1], false, detect.Hints{})
	if err != nil { t.Fatal(err) }
	text = text[pairSource.Layout.Start:]
	for _, name := range strings.Fields(os.Getenv("KS")) {
		var k kernel.Kernel
		k.UnmarshalText([]byte(name))
		folder := must(plan.NewFolder(aggregate.Options{Kernel: k}))(t)
		best := time.Hour
		for range 1000/mb {
			folder.Reset()
			s := cpuNow()
			must(folder.Fold(pairSource, text, len(text)))(t)
			best = min(best, cpuNow()-s)
		}
		fmt.Printf("%s %.3f  ", k, float64(best)/float64(rows))
	}
	fmt.Println()
}
func cpuNow() time.Duration { var t unix.Timespec; unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t); return time.Duration(t.Nano()) }
