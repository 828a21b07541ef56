package main

import (
	"maps"
	"strings"
	"testing"
)

const sampleLog = `----------------
IN: main.loop
0x00011000:  f1000421  subs     x1, x1, #1
0x00011004:  54ffffe1  b.ne     #0x11000

Trace 0: 0x7f5c54000100 [00000000/0000000000011000/00000001/00000200] main.loop
----------------
IN: runtime.usleep.abi0
0x00012000:  d4000001  svc      #0

Trace 1: 0x7f5c54000240 [00000000/0000000000012000/00000001/00000200] runtime.usleep.abi0
Trace 0: 0x7f5c54000100 [00000000/0000000000011000/00000001/00000200] main.loop
----------------
IN: runtime.memmove
0x00013000:  d65f03c0  ret

Trace 0: 0x7f5c54000380 [00000000/0000000000013000/00000001/00000200] runtime.memmove
`

func TestBlocksCountEachTimeThatTheyRun(t *testing.T) {
	ran, err := readLog(strings.NewReader(sampleLog))
	if err != nil || ran.total() != 6 {
		t.Fatalf("got %v, %v, want 6 instructions", ran, err)
	}
	ran.dropRuntime()
	if want := (profile{"main.loop": 4, "runtime.memmove": 1}); !maps.Equal(ran, want) {
		t.Errorf("got %v, want %v", ran, want)
	}
}

func TestBuildingIsNotCounted(t *testing.T) {
	ran, err := readLog(strings.NewReader(strings.NewReplacer("runtime.usleep.abi0", pauseAt, "runtime.memmove", resumeAt).Replace(sampleLog)))
	if want := (profile{"main.loop": 2, resumeAt: 1}); err != nil || !maps.Equal(ran, want) {
		t.Errorf("got %v, %v, want %v", ran, err, want)
	}
}

func TestLogsThatCannotBeCountedAreRefused(t *testing.T) {
	unlisted, unfinished := strings.ReplaceAll(sampleLog, "0x00012000:", "OBJD-T:"), strings.ReplaceAll(sampleLog, "runtime.memmove", pauseAt)
	for _, log := range []string{"", unlisted, unfinished} {
		if ran, err := readLog(strings.NewReader(log)); err == nil {
			t.Errorf("%q is counted as %v", log, ran)
		}
	}
}
