// Package logformat compiles the format strings of nginx and Apache, and matches
// lines of an access log against them.
package logformat

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Combined is the default format of both servers, as Apache spells it.
const Combined = common + ` "%{Referer}i" "%{User-Agent}i"`

const common = `%h %l %u %t "%r" %>s %b`

// A Format is a line's variables, each after some literal text.
type Format struct {
	Variables []Variable
	Tail      string // the literal after the last variable
	Fields    []Field

	// Required is how many variables every line has. It may be cut short after them.
	Required int

	// Lenient allows any text after the required variables.
	Lenient bool

	// Spaced says that any text after the Tail must start with a space.
	Spaced bool

	// Escaped says whether the server writes backslash escapes.
	Escaped bool

	// MayBeEmpty says whether it writes nothing, rather than a dash, for a missing value.
	MayBeEmpty bool

	timesBeforeQuotes int // see IsConcatenated

	variants []variant

	others        string // see vendor
	othersPattern func() *regexp.Regexp
}

// A Variable is a value that the server fills in.
type Variable struct {
	Lead string // the literal before it
	Name string
	Kind Kind
	Stop byte // the first byte of what follows; a newline if it takes the rest of the line

	// Plain says that the variable ends at the first Stop, wherever the next
	// literal is there.
	Plain bool

	IsSize  bool     // a dash is 0
	Padded  bool     // spaces at its end are no part of it
	Missing []string // how the server writes that there is no value

	spaceless bool   // it is known to hold no space
	quotable  bool   // it is in quotes, unless it is one word
	optional  bool   // it may be empty, so that two spaces beside it are no padding
	sample    string // a value with as many of each separator as every other has
	inner     int    // how many Stop bytes are inside the value
	opener    byte   // what the value starts with, unless it is empty

	end func(line []byte, start int) int // if set, it replaces the usual search
}

// A Kind says what a variable may hold.
type Kind uint8

// The kinds.
const (
	Word    Kind = iota // text with no spaces, unless it is in quotes
	Phrase              // text that may have spaces
	Address             // a word that may have colons
	Number
	Request // GET /a?b HTTP/1.1
	List    // a, b : c
	Times   // a list of numbers
)

// A Field is a name by which a query gets a variable, or a part of it.
type Field struct {
	Name     string
	Variable int
	Part     Part
}

// A Part is a piece of a variable.
type Part uint8

// The parts. Those from Method on are of a Request.
const (
	Whole   Part = iota
	Sum          // of Times
	URLPath      // of a URL: all before the query
	Host         // of an address with a port
	Port
	FirstItem // of a list with commas
	Method
	URL
	Path
	AbsolutePath // the Path, without any scheme and host
	Protocol
)

// Compile reads a format string, the whole directive that holds it, or the name of a
// format with perhaps more variables after it. The empty
// string stands for the common and combined formats, with any fields after them.
func Compile(source string) (*Format, error) {
	if source == "" {
		f, err := Compile(Combined)
		if err != nil {
			return nil, err
		}
		f.Lenient, f.Fields = true, f.Fields[:len(standardFields)]
		return f, nil
	}
	b := builder{Format: Format{Escaped: true, others: webOther}}
	text, isNamed, err := b.readNamed(source)
	if !isNamed {
		var escape string
		text, escape, err = unwrap(source)
		b.Escaped, b.MayBeEmpty = escape != "none", escape == "none" || escape == "json"
	}
	if err != nil {
		return nil, err
	}
	if err = b.read(text); err == nil && b.vendor != nil {
		err = b.addVariants(text)
	}
	if err != nil {
		return nil, err
	}
	return &b.Format, nil
}

// read reads the rest of a format, and finishes it.
func (b *builder) read(text string) error {
	if isNginx(text) {
		return cmp.Or(b.readNginx(text), b.finish())
	}
	return cmp.Or(b.readApache(text), b.finish())
}

// MustCompile is Compile for a format that is known to be good.
func MustCompile(source string) *Format {
	f, err := Compile(source)
	if err != nil {
		panic(err)
	}
	return f
}

// Names lists the fields: the standard ones, and then each variable's own.
func (f *Format) Names() []string {
	names := make([]string, len(f.Fields))
	for i, field := range f.Fields {
		names[i] = field.Name
	}
	return names
}

// A builder gathers literal text in Tail until a variable takes it as its Lead.
type builder struct {
	Format
	vendor       *vendor // if the format starts with one's name
	vendorsNames bool    // its own format string is being read
}

// literal adds text, in which one space stands for any run of them.
func (b *builder) literal(text string) {
	for b.Tail += text; strings.Contains(b.Tail, "  "); {
		b.Tail = strings.ReplaceAll(b.Tail, "  ", " ")
	}
}

func (b *builder) variable(name string) *Variable {
	v := describe(name)
	if b.vendorsNames {
		v = b.vendor.describe(name, strings.HasSuffix(b.Tail, `"`))
	}
	v.Lead, b.Tail = b.Tail, ""
	v.optional = v.optional || b.MayBeEmpty
	b.Variables = append(b.Variables, v)
	return &b.Variables[len(b.Variables)-1]
}

// follows says whether the last variable has that name, with at most gap bytes after it.
func (b *builder) follows(name string, gap int) bool {
	return len(b.Variables) > 0 && b.Variables[len(b.Variables)-1].Name == name && len(b.Tail) <= gap
}

func (b *builder) finish() error {
	if len(b.Variables) == 0 {
		return errors.New("it has no variables: give one such as '$remote_addr $status' or '%h %>s', in single quotes so that the shell leaves it alone, " +
			"or the name of one: " + strings.Join(Names(), ", "))
	}
	b.Tail = strings.TrimRight(b.Tail, " \r\n")
	for i := range b.Variables {
		if err := b.setEnd(i); err != nil {
			return err
		}
	}
	b.nameFields()
	b.Required = len(b.Variables)
	if i := slices.IndexFunc(b.Fields, func(f Field) bool { return f.Name == "bytes" }); i >= 0 {
		b.Required = 1 + b.Fields[i].Variable
	}
	if b.vendor != nil && b.vendor.oldest != "" {
		b.Required, b.Spaced = 1+b.variableNamed(b.vendor.oldest), true
	}
	b.countTimesBeforeQuotes()
	b.othersPattern = startsWith(b.others)
	return nil
}

// setEnd works out how to find the end of a variable.
func (b *builder) setEnd(i int) error {
	v, next := &b.Variables[i], b.Literal(i+1)
	switch {
	case strings.ContainsAny(v.Lead+next, "\r\n\x00"):
		return errors.New("it has a line break, and a record must be one line")
	case next != "":
		v.Stop = next[0]
	case i+1 < len(b.Variables):
		if v.Stop = b.Variables[i+1].opener; v.Stop == 0 {
			return fmt.Errorf("nothing parts %s from %s, so they cannot be told apart", v.Name, b.Variables[i+1].Name)
		}
		return nil
	case v.Kind == Phrase || v.Kind == Request || v.Kind == Word && !v.spaceless && v.sample == "":
		v.Stop = '\n'
	default:
		v.Stop = ' '
	}
	v.inner = strings.Count(v.sample, string(v.Stop))
	switch v.Kind {
	case Request:
		v.Plain = v.Stop != ' '
	case List, Times:
		v.Plain = v.Stop != ',' && v.Stop != ' ' && v.Stop != ':'
	case Address:
		v.Plain = v.Stop != ':'
	default:
		v.Plain = v.inner == 0
	}
	v.Plain = v.Plain && !v.quotable
	return nil
}

// MayBeQuoted says whether the variable's span includes the quotes that it may have.
func (v *Variable) MayBeQuoted() bool { return v.quotable }

// Literal returns the text before variable i, or after the last one.
func (f *Format) Literal(i int) string {
	if i == len(f.Variables) {
		return f.Tail
	}
	return f.Variables[i].Lead
}
