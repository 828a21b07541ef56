package main

import (
	"strings"
	"testing"
)

func TestPrintedRowsCannotDriveATerminal(t *testing.T) {
	var shown strings.Builder
	if _, err := (visibleWriter{&shown}).Write([]byte("a\tb\x1b[2J\r\n\nover\rwritten \xff\n")); err != nil {
		t.Fatal(err)
	}
	if want := "a\tb\\x1b[2J\n\nover\\rwritten \\xff\n"; shown.String() != want {
		t.Errorf("got %q, want %q", &shown, want)
	}
}
