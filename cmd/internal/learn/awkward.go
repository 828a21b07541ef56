package learn

import (
	"fmt"
	"strings"
)

// An awkward input keeps to the challenge's rules, and breaks a common shortcut.
type awkward struct{ name, rows string }

func awkwardInputs() []awkward {
	longest := strings.Repeat("x", maxNameBytes)
	return []awkward{
		{"one short row", "a;1.0\n"},
		{"every shape of number", "a;1.2\nb;12.3\nc;-1.2\nd;-12.3\ne;99.9\ne;-99.9\nf;-5.0\nf;-7.0\n"},
		{"ties round upward", "up;0.2\nup;0.3\ndown;-0.2\ndown;-0.3\n"},
		{"no negative zero", "a;-0.1\na;0.0\na;0.0\n"},
		{"punctuation in names", "St. Ann's, East;1.0\n-;2.0\n.;3.0\n7.5;4.0\na=b/c;5.0\n"},
		{"names beyond ASCII", "Åby;1.0\nZoo;2.0\nzoo;3.0\n東町;4.0\n"},
		{"UTF-16 order", "ｚ;1.0\n𝐳;2.0\n"},
		{"names that start alike", numbered(maxNameBytes, func(i int) string { return longest[i:] })},
		{"names that differ in one byte", numbered(maxNameBytes, func(i int) string { return longest[:i] + "y" + longest[i+1:] })},
		{"a file of whole pages", strings.Repeat("page;10.0\nab;-1.5\nlast one;22.2\n", 512)},
		{"a sum beyond 32 bits", strings.Repeat("h;99.9\n", 2_200_000)},
		{"10,000 stations", numbered(10_000, func(i int) string { return fmt.Sprint("s", i) })},
	}
}

// numbered gives each of count names one row, so that no row can go missing unseen.
func numbered(count int, name func(i int) string) string {
	var rows strings.Builder
	for i := range count {
		fmt.Fprintf(&rows, "%s;%d.%d\n", name(i), i%100, i%7)
	}
	return rows.String()
}
