package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goeden/goeden/streams"
)

// JSONLines returns the splits of files with one JSON value on each line. Each
// is decoded into a fresh T by [json.Unmarshal]. Blank lines are skipped, and
// null is an error unless T can be nil.
func JSONLines[T any](paths []string, options ...Option) streams.Stream[Split[T]] {
	return splits[T](jsonLines, paths, options)
}

// Package json would replace such bytes without a word, and so merge distinct keys.
var errNotUTF8 = errors.New("the text is not valid UTF-8, which JSON requires")

func jsonParser[T any](use func(T) error) func(string) error {
	var text []byte
	t := reflect.TypeFor[T]()
	nilable := slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice}, t.Kind())
	return func(line string) error {
		switch value := strings.Trim(line, " \t\r"); {
		case value == "":
			return nil
		case value == "null" && !nilable: // package json would make it a record of zeros
			return fmt.Errorf("the line is null, which is not a %v", t)
		case !utf8.ValidString(line):
			return errNotUTF8
		}
		var record T
		text = append(text[:0], line...)
		if err := json.Unmarshal(text, &record); err != nil {
			if _, ok := errors.AsType[*json.SyntaxError](err); ok {
				return fmt.Errorf("the line is not one whole JSON value: %w", err)
			}
			return err
		}
		return use(record)
	}
}
