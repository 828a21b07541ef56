package eval

import (
	"github.com/rowfold/rowfold/aggregate/internal/mask"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/blocks"
)

// Key is Texts for the whole of a key, which is the only place for template(x). Its cells
// are masked messages, which become templates when the result is finished.
func (p *Program) Key(e *syntax.Expr) Texts {
	if f, ok := called(e); !ok || f.name != blocks.TemplateFunc {
		return p.keepingCodes(e, p.Texts(e))
	}
	messages, masker := p.Texts(e.Args[0]), mask.Masker{Kernel: p.Kernel}
	return func() *batch.Column { return masker.Mask(messages()) }
}

// template refuses a call anywhere else, where it could give only the masked message.
func (p *Program) template(e *syntax.Expr) Texts {
	p.Fail(e, "a template depends on all the messages, so template() must be a whole key of --by: "+
		"pick templates with --having, or rows with --where on the message itself")
	return p.Texts(e.Args[0])
}
