package render

import (
	"encoding/json"

	"github.com/rowfold/rowfold/internal/typed"
)

// standsForNumber says whether a value that a statistic gives as it was typed goes out
// as a number, in the formats that have types. One such as 007 or +44 may be a code, so
// the test is whether JSON has that spelling.
func standsForNumber(c *typed.Column, row int) bool {
	meaning, _ := c.Meaning(row)
	return meaning == typed.MarkedNumber || meaning == typed.PlainNumber && json.Valid(c.Text(row))
}
