package ladder

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"os"
	"strconv"
)

// Step 1: a CSV reader and floats.
//
// The program anyone would write first. The reader is ready for quotes and
// any number of columns, and allocates a fresh record for every row.
func readCSV(path string) (Stations, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	reader := csv.NewReader(file)
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = ';', true, 2
	all := floatStations{}
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return all.exact(), nil
		}
		if err != nil {
			return nil, err
		}
		if err := all.add(record[0], record[1]); err != nil {
			return nil, err
		}
	}
}

type floatStations map[string]floatStats

func (all floatStations) add(name, value string) error {
	degrees, err := strconv.ParseFloat(value, 64)
	all[name] = all[name].with(degrees)
	return err
}

func (all floatStations) exact() Stations {
	stations := Stations{}
	for name, s := range all {
		stations[name] = s.exact()
	}
	return stations
}

type floatStats struct{ min, max, sum, count float64 }

// with counts in tenths. A float cannot hold 0.1, so a sum of degrees would
// drift; it holds whole numbers exactly, up to 2⁵³.
func (s floatStats) with(degrees float64) floatStats {
	tenths := math.RoundToEven(degrees * 10)
	if s.count == 0 {
		return floatStats{tenths, tenths, tenths, 1}
	}
	return floatStats{min(s.min, tenths), max(s.max, tenths), s.sum + tenths, s.count + 1}
}

func (s floatStats) exact() *Stats {
	return &Stats{int64(s.min), int64(s.max), int64(s.sum), int64(s.count)}
}
