package detect

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/token"
)

// mayBeNumberedNames says whether a row is any labels and then rising whole numbers, as the header of a pivot
// table is, and differs from the rows below it in one rare way or two common ones.
func (b body) mayBeNumberedNames(top row) bool {
	first := b.width
	for first > 1 && first <= len(top.cells) && isWhole(top.cells[first-1]) {
		first--
	}
	numbers := b.width - first
	if numbers == 0 || len(b.rows) == 0 || !rises(top.cells[first:b.width]) {
		return false
	}
	anyRises := slices.ContainsFunc(b.rows, func(r row) bool { return rises(r.cells[first:b.width]) })
	anyWhole, oddLength := false, false
	for column := first; column < b.width; column++ {
		anyWhole = anyWhole || slices.ContainsFunc(b.rows, func(r row) bool { return isWhole(r.cells[column]) })
		oddLength = oddLength || !slices.ContainsFunc(b.rows, func(r row) bool { return token.LeadingDigits(r.cells[column]) == len(top.cells[column]) })
	}
	if first == 1 && numbers > 1 && !anyWhole {
		return true
	}
	corner, names, signs := top.cells[0], top.cells[first:b.width], 0
	standsAlone := func(first int) bool {
		return stepOf(top.cells[first:b.width]) > 0 && !slices.ContainsFunc(b.rows, func(r row) bool { return stepOf(r.cells[first:b.width]) > 0 })
	}
	if numbers > 2 && b.kind(0) == content.Text && standsAlone(first) || first == 1 && numbers > 1 && string(corner) == "0" && standsAlone(0) {
		return true
	}
	counts := numbers > 1 && countsUp(names)
	areCodes := len(names[0]) > 2 && len(names[0]) == len(names[numbers-1]) // such as statuses or months
	for _, differs := range []bool{
		len(corner) == 0 && b.likeness(0, corner) == leftOut,
		len(corner) == 0 && string(names[0]) == "0", // pandas numbers the columns that have no names
		len(corner) > 0 && 'a' <= corner[0] && corner[0] <= 'z' && b.likeness(0, corner) == different,
		(areCodes || counts) && oddLength && len(corner) > 0,
		counts && !slices.ContainsFunc(b.rows, func(r row) bool { return slices.EqualFunc(r.cells[first:b.width], names, bytes.Equal) }),
		areCodes && numbers > 1 && len(names[0]) > 4 && bytes.HasPrefix(names[1], names[0][:3]),
		areCodes && numbers > 2 && !anyRises,
		numbers > 4 && !anyRises,
	} {
		if differs {
			signs++
		}
	}
	return signs > 1 && b.kind(0) == content.Text
}

// headsIndex says whether only the first cell of a row is blank, and the rows below are numbered there, as pandas numbers them.
func (b body) headsIndex(top row) bool {
	if len(top.cells[0]) > 0 || b.width < 2 || top.filled() != b.width-1 || len(b.rows) == 0 {
		return false
	}
	index := make([][]byte, len(b.rows))
	for i, r := range b.rows {
		index[i] = r.cells[0]
	}
	return len(index) > 1 && countsUp(index) || string(top.cells[1]) == "0" && countsUp(top.cells[1:b.width]) && b.kind(0) != content.Text && !slices.ContainsFunc(index, isBlank)
}

// countsUp says whether cells are 0, 1, 2 and so on, or 1, 2, 3.
func countsUp(cells [][]byte) bool {
	return (string(cells[0]) == "0" || string(cells[0]) == "1") && (len(cells) == 1 || stepOf(cells) == 1)
}

// stepOf returns by how much each of some whole numbers exceeds the one before, or 0 if that varies.
func stepOf(cells [][]byte) (step int) {
	last := 0
	for i, cell := range cells {
		n, err := strconv.Atoi(string(cell))
		if err != nil || i > 1 && n-last != step {
			return 0
		}
		step, last = n-last, n
	}
	return step
}

func isWhole(cell []byte) bool { return len(cell) > 0 && token.LeadingDigits(cell) == len(cell) }

// rises says whether cells are whole numbers, each greater than the one before.
func rises(cells [][]byte) bool {
	last := -1
	for _, cell := range cells {
		n, err := strconv.Atoi(string(cell))
		if err != nil || n <= last {
			return false
		}
		last = n
	}
	return true
}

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
