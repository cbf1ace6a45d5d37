package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/goeden/goeden/streams"
)

// JSONLines returns the splits of files with one JSON value on each line. Each
// is decoded into a fresh T by [json.Unmarshal]. Blank lines are skipped.
func JSONLines[T any](paths []string, options ...Option) streams.Stream[Split[T]] {
	return splits[T](jsonLines, paths, options)
}

// Package json would replace such bytes without a word, and so merge distinct keys.
var errNotUTF8 = errors.New("the text is not valid UTF-8, which JSON requires")

func jsonParser[T any](use func(T) error) func(string) error {
	var text []byte
	return func(line string) error {
		if strings.TrimLeft(line, " \t\r") == "" {
			return nil
		}
		if !utf8.ValidString(line) {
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
