package engine

import "cmp"

// Recompile compiles a query for rows that go on from p's. What p took from its
// input still holds: the field of times, and the names that need no quotes.
func (p *Plan) Recompile(q Query) (*Plan, error) {
	if q.hasPeriod() {
		q.Time = cmp.Or(q.Time, p.recipe.Time)
	}
	names := p.recipe.Names
	if !q.IsChallenge() {
		names = nil
		for _, f := range p.fields {
			names = append(names, f.Flat())
		}
	}
	return Compile(q, names)
}

// DiffersInTimeField says whether two plans differ in nothing but the field that
// Since and Until test. An input with no rows cannot show which that is.
func (p *Plan) DiffersInTimeField(other *Plan) bool {
	q := p.recipe.Query
	if !q.hasPeriod() || q.Time == other.recipe.Time {
		return false
	}
	q.Time = other.recipe.Time
	alike, err := Compile(q, p.recipe.Names)
	return err == nil && alike.CheckSame(other) == nil
}
