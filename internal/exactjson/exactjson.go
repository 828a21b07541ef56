// Package exactjson is encoding/json for strings that may not be UTF-8, such as
// file names and what a user typed. The standard encoder replaces such bytes.
//
// Each is written as one of the last 128 private-use characters. Text that holds
// those characters has their bytes written in the same way, so nothing is lost.
package exactjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"unicode/utf8"
)

// The byte b, from 0x80 up, is written as the character byteBase+b.
const byteBase, firstEscape = 0x10ff00, byteBase + utf8.RuneSelf

// Marshal is [json.Marshal]. It leaves the value as it is.
func Marshal[T any](value T) ([]byte, error) {
	replaceStrings(reflect.ValueOf(&value).Elem(), escape)
	return json.Marshal(&value)
}

// Unmarshal reads what [Marshal] wrote. A field that T lacks is an error, since a
// later release may have written it, and to drop it would change the meaning.
func Unmarshal[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return errors.New("json: more follows the value")
	}
	replaceStrings(reflect.ValueOf(into).Elem(), unescape)
	return nil
}

func escape(text string) string {
	var escaped strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r >= firstEscape || r == utf8.RuneError && size == 1 {
			r, size = byteBase+rune(text[0]), 1
		}
		escaped.WriteRune(r)
		text = text[size:]
	}
	return escaped.String()
}

func unescape(text string) string {
	plain := make([]byte, 0, len(text))
	for _, r := range text {
		if r >= firstEscape {
			plain = append(plain, byte(r-byteBase))
		} else {
			plain = utf8.AppendRune(plain, r)
		}
	}
	return string(plain)
}

// replaceStrings changes every exported string in v. It copies what v refers to
// before it changes that, so no other value is affected.
func replaceStrings(v reflect.Value, replace func(string) string) {
	replaced := func(original reflect.Value) reflect.Value {
		clone := reflect.New(original.Type()).Elem()
		clone.Set(original)
		replaceStrings(clone, replace)
		return clone
	}
	switch kind := v.Kind(); {
	case kind == reflect.Struct: // one that is embedded may have exported fields without being exported
		for _, field := range v.Fields() {
			replaceStrings(field, replace)
		}
	case !v.CanSet() || v.IsZero():
	case kind == reflect.String:
		v.SetString(replace(v.String()))
	case kind == reflect.Pointer:
		v.Set(replaced(v.Elem()).Addr())
	case kind == reflect.Map:
		clone := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			clone.SetMapIndex(replaced(key), replaced(value))
		}
		v.Set(clone)
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		fallthrough
	case kind == reflect.Array:
		for i := range v.Len() {
			replaceStrings(v.Index(i), replace)
		}
	}
}
