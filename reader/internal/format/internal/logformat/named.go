package logformat

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// VirtualHost is the format of Debian's other_vhosts_access.log.
const VirtualHost = "%v:%p " + Combined

// apacheFormats are the nicknames in Apache's own configuration.
var apacheFormats = map[string]string{"combined": Combined, "common": common, "vhost_combined": VirtualHost}

// Names lists the formats that [Compile] knows by name.
func Names() []string {
	names := slices.Sorted(maps.Keys(apacheFormats))
	for i := range vendors {
		names = append(names, vendors[i].name)
	}
	return names
}

// readNamed reads a format's name, if source starts with one, and returns the rest.
func (b *builder) readNamed(source string) (rest string, ok bool, err error) {
	source = strings.TrimSpace(source)
	name, _, _ := strings.Cut(source, " ")
	rest = unescapeConfig(source[len(name):])
	if text, isApaches := apacheFormats[name]; isApaches {
		return rest, true, b.readApache(text)
	}
	i := slices.IndexFunc(vendors, func(v vendor) bool { return v.name == name })
	if i < 0 {
		return "", false, nil
	}
	return rest, true, b.readVendor(&vendors[i])
}

func (b *builder) readVendor(d *vendor) error {
	b.vendor, b.Escaped, b.others = d, !d.raw, d.others
	b.vendorsNames = d.fields != nil
	defer func() { b.vendorsNames = false }()
	return b.readNginx(d.format)
}

// describe says what is known of one of the vendor's variables.
func (d *vendor) describe(name string, quoted bool) Variable {
	v := Variable{Name: name, Missing: []string{"-"}, spaceless: true, quotable: lists(d.quotable, name)}
	switch {
	case name == d.request:
		v.Kind = Request
	case lists(d.numbers, name):
		v.Kind = Number
	case lists(d.minusOne, name):
		v.Kind, v.Missing = Number, []string{"-", "-1"}
	case lists(d.sizes, name):
		v.Kind, v.IsSize = Number, true
	case lists(d.phrases, name):
		v.Kind, v.optional, v.Padded = Phrase, true, true
	case quoted, v.quotable:
		v.Kind = Phrase
	}
	return v
}

// nameVendorsFields gives the standard names first, in their usual order.
func (b *builder) nameVendorsFields() {
	request := b.vendor.request
	all := slices.Concat(b.vendor.fields, []alias{
		{"time", "time", Whole}, {"referer", "referer", Whole},
		{"method", request, Method}, {"url", request, URL}, {"path", request, Path}, {"protocol", request, Protocol},
	})
	add := func(a alias) {
		if i := b.variableNamed(a.variable); i >= 0 {
			b.addField(Field{Name: a.name, Variable: i, Part: a.part})
		}
	}
	for _, standard := range standardFields {
		for _, a := range all {
			if a.name == standard.name {
				add(a)
			}
		}
	}
	for _, a := range all {
		add(a)
	}
}

func (b *builder) variableNamed(name string) int {
	return slices.IndexFunc(b.Variables, func(v Variable) bool { return v.Name == name })
}

// IsOtherLine says whether a line that does not fit is another of the server's messages.
func (f *Format) IsOtherLine(line []byte) bool {
	return f.others != "" && f.othersPattern().Match(line)
}

func startsWith(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + source + ")") })
}

// A knownFormat is compiled only when a line may be in it.
type knownFormat struct {
	opening func() *regexp.Regexp
	format  func() *Format
}

var known = sync.OnceValue(func() (all []knownFormat) {
	for _, v := range vendors {
		all = append(all, knownFormat{startsWith(v.opening), sync.OnceValue(func() *Format { return MustCompile(v.name) })})
	}
	return all
})

var defaults = sync.OnceValue(func() [2]*Format { return [2]*Format{MustCompile(""), MustCompile(VirtualHost)} })

// Recognize says whether a line is in a format that needs no flag, and returns
// what to give Compile for it.
func Recognize(line []byte) (source string, ok bool) {
	source, ok = recognizeDefault(line)
	if ok && bytes.HasSuffix(line, []byte(`"`)) { // no vendor's line that passes for these ends so
		return source, true
	}
	const fewestWords = 9
	if ok || bytes.HasPrefix(line, []byte("Proxy ")) || bytes.Count(line, []byte(" ")) >= fewestWords-1 && mayBeRequest(line) {
		for i, k := range known() {
			if !k.opening().Match(line) {
				continue
			}
			if _, err := k.format().Match(nil, line); err == nil || bytes.HasPrefix(line, []byte("Proxy ")) {
				return vendors[i].name, true
			}
		}
	}
	return source, ok
}

// mayBeRequest spares most other text the cost of compiling the vendors' openings.
func mayBeRequest(line []byte) bool {
	return bytes.Contains(line, []byte(` "`)) || bytes.Contains(line, []byte("] ")) && bytes.Count(line, []byte("/")) >= 2
}

func recognizeDefault(line []byte) (source string, ok bool) {
	if !bytes.Contains(line, []byte(`] "`)) {
		return "", false
	}
	var room [12]Span
	for i, source := range []string{"", "vhost_combined"} {
		spans, err := defaults()[i].Match(room[:0], line)
		if err == nil && IsClient(line[spans[0].Start:spans[0].End]) && IsClient(line[spans[2*i].Start:spans[2*i].End]) {
			return source, true
		}
	}
	return "", false
}

// Unread returns what a line has after the format's last variable.
func (f *Format) Unread(line []byte) []byte {
	spans, err := f.Match(nil, line)
	if err != nil {
		return nil
	}
	if spans[len(spans)-1] == (Span{}) { // it is a variant
		return nil
	}
	rest := line[spans[len(spans)-1].End:]
	if len(spans) == len(f.Variables) {
		rest = bytes.TrimPrefix(rest, []byte(f.Tail))
	} else if strings.HasPrefix(f.Literal(len(spans)), string(rest)) {
		return nil
	}
	return bytes.TrimSpace(rest)
}
