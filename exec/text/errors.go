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
	return &formattedError{render(format, strings.ReplaceAll(format, "%w", "%v"), args), fmt.Errorf(format, args...)}
}

type formattedError struct {
	sentence string
	// original knows which errors the format wraps.
	original error
}

func (e *formattedError) Error() string { return e.sentence }

func (e *formattedError) Unwrap() error { return e.original }

// ErrorOn is OnHost for an error.
func ErrorOn(host string, err error) error {
	if host == "" {
		return err
	}
	return Errorf("on %s: %w", host, err)
}
