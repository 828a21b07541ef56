package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/worker"
)

// A Console is all that a command says on standard error.
type Console struct {
	Verbose bool `short:"v" xor:"console"` // its help is the Command's
	Quiet   bool `short:"q" xor:"console" help:"Print no progress bar, notes or retries. Errors and lines that were left out are still reported."`

	mutex     sync.Mutex
	barShown  bool
	midLine   bool // the last write left a line open, which a bar would erase
	view      frame
	continued chan os.Signal  // nil unless there is a view
	noted     map[string]bool // by noteOnce
}

// Write prints to standard error, in place of any progress bar, which comes back at its next update.
func (c *Console) Write(p []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.clearProgress()
	c.clearView()
	if len(p) > 0 {
		c.midLine = p[len(p)-1] != '\n'
	}
	return os.Stderr.Write(p)
}

// Warn says something even under --quiet. Text in it cannot drive the terminal.
func (c *Console) Warn(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		lines[i] = render.Escape(line)
	}
	_, _ = fmt.Fprintf(c, "%s: %s\n", CommandLine()[0], strings.Join(lines, "\n"))
}

// Note says something unless under --quiet.
func (c *Console) Note(format string, args ...any) {
	if !c.Quiet {
		c.Warn(format, args...)
	}
}

// noteOnce says those notes and warnings of a summary that it has not said before.
func (c *Console) noteOnce(s *worker.Summary) {
	if c.noted == nil {
		c.noted = map[string]bool{}
	}
	once := func(say func(string, ...any), messages []string) {
		for _, message := range messages {
			if !c.noted[message] {
				c.noted[message] = true
				say("%s", message)
			}
		}
	}
	once(c.Note, s.Notes)
	once(c.Warn, s.Warnings)
}

// Logger returns the logger for a pool, which tells of each retry.
func (c *Console) Logger() *slog.Logger {
	if c.Quiet {
		return nil
	}
	return slog.New(slog.NewTextHandler(c, &slog.HandlerOptions{
		Level: slog.LevelWarn,
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return a
		},
	}))
}

// ErrIncomplete ends a run that gave up some ranges, after they have been listed.
var ErrIncomplete = errors.New("the result is incomplete")

// Summarise says what there is to say after a run. It returns ErrIncomplete if
// ranges are missing.
func (c *Console) Summarise(s *worker.Summary) error {
	c.noteOnce(s)
	if s.Expired > 0 {
		c.Note("left out %s older than the window", Count(s.Expired, "row"))
	}
	for _, warning := range warnings(s) {
		c.Warn("%s", warning)
	}
	if c.Verbose {
		for _, reading := range s.Readings {
			c.Warn("%s", reading)
		}
		c.Warn("%s", statistics(s))
	}
	if len(s.Missing) > 0 {
		return ErrIncomplete
	}
	return nil
}

func warnings(s *worker.Summary) (warnings []string) {
	if skipped := s.Rows.Skipped; skipped > 0 {
		text := "skipped " + Count(skipped, "bad row")
		if len(s.Skipped) > 0 && int64(len(s.Skipped)) < skipped {
			text += fmt.Sprintf("; the first %d", len(s.Skipped))
		}
		lines := []string{text}
		for _, row := range s.Skipped {
			lines = append(lines, render.Escape(row.Error()))
		}
		warnings = append(warnings, strings.Join(lines, "\n  "))
	}
	if s.Late > 0 {
		warnings = append(warnings, "left out "+Count(s.Late, "row")+" that came too late for the window")
	}
	for _, missing := range s.Missing {
		warnings = append(warnings, "missing "+missing.Err.Error())
	}
	return slices.Compact(warnings) // the small files of one task share its error
}

// RunStatistics is the Verbose of a command that ends with [Console.Summarise].
const RunStatistics = "Report the kernel, workers, ranges, retries, rows and speed."

func statistics(s *worker.Summary) string {
	rows := fmt.Sprintf("%s (%d used, %d filtered, %d skipped)", Count(s.Rows.Read, "row"), s.Rows.Used, s.Rows.Filtered, s.Rows.Skipped)
	if s.Spilled > 0 {
		rows += ", " + humanize.Bytes(uint64(s.Spilled)) + " spilled to disk"
	}
	if s.Bytes == 0 && s.Pool.Started == 0 {
		return rows + " in " + roughly(s.Elapsed)
	}
	ranges := Count(rangeCount(s), "range")
	if s.Redone > 0 {
		ranges += fmt.Sprintf(" (%d redone from a true record start)", s.Redone)
	}
	return fmt.Sprintf("kernel %s, %s, %s, %s, %s, %s in %s, %.2f GB/s",
		s.Kernel, Count(s.Pool.Workers, "worker"), ranges, Count(s.Pool.Retries, "retry"),
		rows, humanize.Bytes(uint64(s.Bytes)), roughly(s.Elapsed), float64(s.Bytes)/float64(s.Elapsed.Nanoseconds()))
}

// rangeCount counts a range once, however often it was retried or redone.
func rangeCount(s *worker.Summary) int { return s.Pool.Tasks - s.Redone }

// Count writes a number, in plain digits that a script can read, and its noun.
func Count[N int | int64](n N, noun string) string {
	return fmt.Sprint(n, " ", english.PluralWord(int(n), noun, ""))
}

// ListSome names the first few of some files.
func ListSome(names []string) string {
	const shown = 3
	if len(names) > shown {
		names = append(names[:shown:shown], Count(len(names)-shown, "other"))
	}
	return english.WordSeries(names, "and")
}
