package ladder

// Step 4: integers for floats.
//
// ParseFloat is ready for exponents, infinities and hundreds of digits. These
// numbers have one of four shapes, and 12.3 degrees is just 123 tenths.
func useIntegers(path string) (Stations, error) {
	stations := Stations{}
	err := eachLine(path, func(line []byte) error {
		name, value := cutRow(line)
		tenths, _ := parseTenths(value)
		stations.At(name).Add(tenths)
		return nil
	})
	return stations, err
}

// parseTenths reads the 1.2, 12.3, -1.2 or -12.3 that text starts with, and
// says how many bytes it took.
func parseTenths(text []byte) (tenths int64, size int) {
	sign := int64(1)
	if text[0] == '-' {
		sign, size = -1, 1
	}
	for ; text[size] != '.'; size++ {
		tenths = tenths*10 + int64(text[size]-'0')
	}
	return sign * (tenths*10 + int64(text[size+1]-'0')), size + len(".0")
}
