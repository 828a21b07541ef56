package eval

import (
	"bytes"
	"encoding/hex"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
)

// param gives the first value that a URL's query has for a name.
func (p *Program) param(e *syntax.Expr) Texts {
	name := setting(p, e.Args[1], notEmpty)
	var decoded []byte
	return rewrite(p, p.Texts(e.Args[0]), func(dst []byte, cells *batch.Column, row int) []byte {
		for query := queryOf(cells.Cell(row)); len(query) > 0; {
			var pair []byte
			pair, query = cutByte(query, '&')
			if len(pair) < len(name) || pair[0] != name[0] && pair[0] != '%' && pair[0] != '+' {
				continue
			}
			key, value := cutByte(pair, '=')
			decoded = appendUnescaped(decoded[:0], key)
			if string(decoded) == name {
				return appendUnescaped(dst, value)
			}
		}
		return dst
	})
}

// queryOf returns what follows the ? of a URL. Some logs give the query alone, with no ?.
func queryOf(url []byte) []byte {
	url, _ = cutByte(url, '#')
	before, query := cutByte(url, '?')
	if key, _ := cutByte(before, '='); len(key) < len(before) && bytes.IndexByte(key, '/') < 0 {
		return url
	}
	return query
}

func cutByte(text []byte, separator byte) (before, after []byte) {
	if i := bytes.IndexByte(text, separator); i >= 0 {
		return text[:i], text[i+1:]
	}
	return text, nil
}

// appendUnescaped decodes + and %20. As browsers do, it keeps a % that starts no escape.
func appendUnescaped(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b == '+' {
			b = ' '
		} else if b == '%' && i+2 < len(text) {
			var escaped [1]byte
			if _, err := hex.Decode(escaped[:], text[i+1:i+3]); err == nil {
				b, i = escaped[0], i+2
			}
		}
		dst = append(dst, b)
	}
	return dst
}
