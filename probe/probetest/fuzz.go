package probetest

import (
	"fmt"
	"strings"
	"testing"

	"ibwizard/exec/text"
)

// FuzzText holds a parser to a property, for the sample and all that grows from it.
func FuzzText(f *testing.F, sample string, holds func(text string) bool) {
	f.Add(sample)
	f.Add(strings.ReplaceAll(sample, " ", " \x1b[2J\a"))
	f.Fuzz(func(t *testing.T, text string) {
		if !holds(text) {
			t.Errorf("the property does not hold for %q", text)
		}
	})
}

// Printable reports that values hold nothing that a terminal would obey.
func Printable(values ...any) bool {
	printed := fmt.Sprint(values...)
	return text.Clean(printed) == printed
}
