package eval

import (
	"bytes"
	"fmt"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
)

// letterLevels are as MongoDB, glog and Android write them. Elsewhere a letter may be a grade, but level(x) says that it is not.
var letterLevels = map[string]typed.Level{
	"T": typed.Trace, "V": typed.Trace, "I": typed.Info, "N": typed.Notice, "W": typed.Warn, "E": typed.Error, "F": typed.Fatal, "C": typed.Fatal,
	"D": typed.Debug, "D1": typed.Debug, "D2": typed.Debug, "D3": typed.Debug, "D4": typed.Debug, "D5": typed.Debug,
}

// level gives one of the seven words, and a missing value for text that is no level.
func (p *Program) level(e *syntax.Expr) Texts {
	return rewrite(p, p.Texts(e.Args[0]), func(dst []byte, cells *batch.Column, row int) []byte {
		text := bytes.Trim(cells.Cell(row), "[]<>(): ")
		level, ok := typed.ParseLevel(text)
		switch {
		case ok || len(text) == 0:
		case token.LeadingDigits(text) == len(text):
			p.fault(row, e.Args[0], fmt.Errorf("the level %s has no word, as libraries number their levels differently: "+
				"compare with the number, as in x >= 50 for pino's errors", text))
		default:
			level = letterLevels[string(text)]
		}
		return append(dst, level.String()...)
	})
}
