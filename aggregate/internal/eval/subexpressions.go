package eval

import "github.com/rowfold/rowfold/aggregate/internal/syntax"

// shared holds what has been compiled, by its source.
type shared struct {
	numbers map[string]Numbers
	texts   map[string]Texts
}

// Unshare keeps what is compiled from now on apart from what was compiled before.
func (p *Program) Unshare() { p.shared = shared{} }

// share compiles e once however often it is asked for, and computes it once in each batch.
func share[F ~func() C, C any](p *Program, compiled *map[string]F, e *syntax.Expr, compile func(*syntax.Expr) F) F {
	name := e.String()
	if known, ok := (*compiled)[name]; ok {
		return known
	}
	compute := compile(e)
	if *compiled == nil {
		*compiled = map[string]F{}
	}
	(*compiled)[name] = oncePerBatch(p, compute)
	return (*compiled)[name]
}

// oncePerBatch caches a result. Every use reports its faults anew, as a use in a branch
// that a row does not take drops that row's.
func oncePerBatch[C any](p *Program, compute func() C) func() C {
	var (
		serial int
		result C
		faults []Fault
	)
	return func() C {
		if serial == p.serial {
			p.Faults = append(p.Faults, faults...)
			return result
		}
		earlier := len(p.Faults)
		serial, result = p.serial, compute()
		faults = FirstFaults(append(faults[:0], p.Faults[earlier:]...))
		p.Faults = append(p.Faults[:earlier], faults...)
		return result
	}
}
