package osfile

import "os"

// Temp returns an empty file in dir, or in the system's temporary directory if that is empty.
// The file has no name, so it is gone however the process ends.
func Temp(dir string) (*os.File, error) {
	f, err := os.CreateTemp(dir, "rowfold-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}
