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

// asNumbers fills numbers from a column of text, and says whether every cell stands for one.
func asNumbers(numbers, c *typed.Column) bool {
	numbers.Reset(typed.Number)
	for row := range c.Len() {
		switch _, value := c.Meaning(row); {
		case c.IsMissing(row):
			numbers.AppendMissing()
		case standsForNumber(c, row):
			numbers.AppendNumber(value)
		default:
			return false
		}
	}
	return true
}
