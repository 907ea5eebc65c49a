package text

import (
	"fmt"
	"strings"
)

// Error is errors.New for a sentence that people read.
func Error(sentence string) error { return &fixedError{sentence} }

type fixedError struct{ sentence string }

func (e *fixedError) Error() string { return T(e.sentence) }

// Errorf is fmt.Errorf for a sentence that people read.
func Errorf(format string, args ...any) error {
	return &formattedError{format, args, fmt.Errorf(format, args...)}
}

// formattedError is worded late, since one may be made before the language is known.
type formattedError struct {
	format string
	args   []any
	// original knows which errors the format wraps.
	original error
}

func (e *formattedError) Error() string {
	return render(e.format, strings.ReplaceAll(e.format, "%w", "%v"), e.args)
}

func (e *formattedError) Unwrap() error { return e.original }

// ErrorOn is OnHost for an error.
func ErrorOn(host string, err error) error {
	if host == "" {
		return err
	}
	return Errorf("on %s: %w", host, err)
}

// systemsWords end the commonest errors that come from the system.
var systemsWords = []string{
	"no such file or directory", "file does not exist", "permission denied", "is a directory", "not a directory",
	"no space left on device", "read-only file system",
}

// Explain is an error's text, with the system's own words translated too.
func Explain(err error) string {
	said := fmt.Sprint(err)
	for _, words := range systemsWords {
		if start, found := strings.CutSuffix(said, words); found {
			return start + T(words)
		}
	}
	return said
}
