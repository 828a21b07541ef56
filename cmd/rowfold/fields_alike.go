package main

import (
	"maps"
	"slices"
	"strings"
)

// groupAlike puts together the files that have one format and the same fields, so that one
// table stands for them all. The groups are in the order of their first files.
func groupAlike(files []describedFile) (groups [][]describedFile) {
	byShape := map[string][]int{} // places among the groups
	for _, file := range files {
		types := file.types()
		shape := file.Reading + "\x00" + strings.Join(slices.Sorted(maps.Keys(types)), "\x00")
		like := slices.IndexFunc(byShape[shape], func(i int) bool { return groups[i][0].hasTypes(types) })
		if like < 0 || file.saved != nil {
			byShape[shape], groups = append(byShape[shape], len(groups)), append(groups, []describedFile{file})
			continue
		}
		group := &groups[byShape[shape][like]]
		if *group = append(*group, file); (*group)[0].Rows == 0 && file.Rows > 0 { // it has more to show
			(*group)[0], (*group)[len(*group)-1] = file, (*group)[0]
		}
	}
	return groups
}

func (d describedFile) types() map[string]string {
	types := make(map[string]string, len(d.Fields))
	for _, f := range d.Fields {
		types[f.Name] = f.Type
	}
	return types
}

// hasTypes says whether the file's fields have these types, wherever both have values.
func (d describedFile) hasTypes(types map[string]string) bool {
	for _, f := range d.Fields {
		if other := types[f.Name]; f.Type != other && f.Type != "" && other != "" {
			return false
		}
	}
	return d.saved == nil
}
