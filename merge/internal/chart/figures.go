package chart

import "github.com/rowfold/rowfold/merge/internal/places"

// A Titled result is one of several.
type Titled struct {
	Result
	Title string
}

// A Figure is one statistic of a result with no keys.
type Figure struct {
	Name, Label string
	IsNumber    bool
}

// Figures lists the statistics of results with no keys. A name has its result's title only if another is the same.
func Figures(results []Titled) (figures []Figure) {
	uses := map[string]int{}
	for _, r := range results {
		for _, column := range r.Stats {
			uses[r.Name(column)]++
		}
	}
	for _, r := range results {
		for _, column := range r.Stats {
			f := Figure{r.Name(column), r.Label(0, column), places.IsNumeric(r.Cell(0, column))}
			if uses[f.Name] > 1 && len(results) > 1 {
				f.Name = r.Title + ": " + f.Name
			}
			figures = append(figures, f)
		}
	}
	return figures
}
