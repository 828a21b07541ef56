package detect

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/rowfold/rowfold/internal/content"
)

// mayBeColumnNumbers says whether a row is 0, 1, 2 and so on, as pandas heads columns that have
// no names, and does not read as the rows below it do. Columns with names may have been added.
func (b body) mayBeColumnNumbers(top row) bool {
	cells := top.cells[:min(len(top.cells), b.width)]
	numbered, unlike := 0, 0
	for ; numbered < len(cells) && string(cells[numbered]) == strconv.Itoa(numbered); numbered++ {
		if !b.mayStartWith(numbered, cells[numbered]) {
			unlike++
		}
	}
	if numbered == len(cells) { // a lone 0 that comes again is a reading like any other, such as of rain
		return unlike > 0 && (numbered > 1 || !b.hasCopies)
	}
	isName := func(cell []byte) bool { return b.of(cell) == content.Text }
	return numbered > 1 && unlike == numbered && !b.recurs(top) && !slices.ContainsFunc(cells[numbered:], func(cell []byte) bool { return !isName(cell) })
}

// mayStartWith says whether a whole number is at home above a column: another there is as short,
// or they go up from it, as 0, 10, 20 do. A float from pandas is never whole, as it ends in .0.
func (b body) mayStartWith(column int, first []byte) bool {
	start, _ := strconv.Atoi(string(first))
	run, values := []int{start}, 0
	for _, r := range b.rows {
		cell := r.cells[column]
		if b.of(cell).Has(content.Numbers | content.Times | content.Text) {
			values++
		}
		if n, err := strconv.Atoi(string(cell)); err == nil {
			if len(bytes.TrimLeft(cell, "+-")) <= len(first) {
				return true
			}
			run = append(run, n)
		}
	}
	return values == 0 || len(run) > values && slices.IsSorted(run) && run[1]-start <= run[len(run)-1]-run[1]
}
