package reader

import (
	"slices"

	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/ingest"
)

// statWithObjects is [Stat] for names of objects, with any files among them.
func statWithObjects(names []string, o Options) ([]*Source, error) {
	// The files are searched together, so that none is found twice. The search passes "-"
	// through untouched, so that name holds the place of each name of objects.
	var objectNames, held []string
	fileNames := slices.Clone(names)
	for i, name := range names {
		if source.IsObject(name) {
			objectNames, fileNames[i] = append(objectNames, name), "-"
		}
		if fileNames[i] == "-" {
			held = append(held, name)
		}
	}
	found, err := o.FindObjects(objectNames)
	if err != nil {
		return nil, err
	}
	for i, name := range objectNames {
		if i >= len(found) || found[i] == nil {
			return nil, source.NoObject(name)
		}
	}
	files, err := ingest.Stat(fileNames)
	if err != nil {
		return nil, err
	}

	var all []*ingest.Source
	objects := ingest.Sources(slices.Concat(found...))
	for _, file := range files {
		name := file.Name
		if name == "-" {
			name, held = held[0], held[1:]
		}
		if !source.IsObject(name) {
			all = append(all, file)
			continue
		}
		file.Close()
		count := len(found[0])
		all, objects, found = append(all, objects[:count]...), objects[count:], found[1:]
	}
	return newSources(o, all...), nil
}
