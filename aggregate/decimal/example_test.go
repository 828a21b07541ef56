package decimal_test

import (
	"fmt"

	"github.com/rowfold/rowfold/aggregate/decimal"
)

func Example() {
	var sum decimal.Decimal
	for range 10 {
		sum = sum.Add(decimal.New(1, 1))
	}
	fmt.Println(sum, decimal.Ratio(sum, 3))
	// Output: 1 0.3333333333333333
}

func ExampleParse() {
	fmt.Println(decimal.Parse([]byte("1.234,50"), ','))
	fmt.Println(decimal.Parse([]byte("12%"), 0))
	// Output:
	// 1234.5 <nil>
	// 0 "12%" is not a number
}

func ExampleDecimal_Quo() {
	fmt.Println(decimal.New(2, 0).Quo(decimal.New(3, 0)))
	fmt.Println(decimal.New(2, 0).Quo(decimal.New(3000, 0)))
	fmt.Println(decimal.New(2, 0).Quo(decimal.Decimal{}))
	// Output:
	// 0.666666666666666667 true
	// 0.000666666666666666667 true
	// 0 false
}
