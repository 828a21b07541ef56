package render

import (
	"encoding/json"
	"math"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/typed"
)

// standsForNumber says whether a value that a statistic gives as it was typed goes out
// as a number, in the formats that have types. One such as 007 or +44 may be a code, so
// the test is whether JSON has that spelling.
func standsForNumber(c *typed.Column, row int) bool {
	meaning, _ := c.Meaning(row)
	return meaning == typed.MarkedNumber || meaning == typed.PlainNumber && json.Valid(c.Text(row))
}

// hidesThousands says whether such a value is over a thousand, and would pass for a fraction away
// from the cells that proved its column's decimal mark, as 1.250 from a German table would.
func hidesThousands(c *typed.Column, row int) bool {
	meaning, value := c.Meaning(row)
	return meaning == typed.MarkedNumber && math.Abs(value.Float64()) >= 1000 && content.Of(c.Text(row)).Has(content.EitherMark)
}
