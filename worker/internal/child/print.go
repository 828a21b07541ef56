package child

import (
	"errors"

	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/worker/internal/protocol"
)

// foldAndPrint folds a text, and puts the records that pass the filter in the reply.
// If a bad row stops it, they are all those above that row.
func (c *Child) foldAndPrint(t partial.Text, reply *protocol.Reply) error {
	start := len(c.printed)
	t.Print = func(record []byte) {
		if top := c.setup.Top; top == 0 || len(reply.Ends) < top {
			if c.printed = append(append(c.printed, record...), '\n'); top > 0 {
				reply.Ends = append(reply.Ends, len(c.printed)-start)
			}
		}
	}
	err := c.foldText(t, reply)
	if errors.Is(err, errBadRow) { // none of its batch was printed, and where a batch starts depends on the cuts
		c.printed, reply.Ends = c.printed[:start], nil
		t.Stop, t.Skip = int(reply.Rows[0].Offset-t.From.Offset), func(partial.Reject) error { return nil }
		t.Bytes = t.Bytes[:t.Stop]
		if _, _, again := c.folder.Fold(t); again != nil {
			return again
		}
	}
	reply.Printed = c.printed[start:]
	return err
}
