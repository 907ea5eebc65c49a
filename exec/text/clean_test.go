package text

import (
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"ibwizard/exec/exectest/check"
)

func TestClean(t *testing.T) {
	for line, want := range map[string]string{
		"plain 固件":                       "plain 固件",
		"\x1b[31mred\x1b[0m\x1b[2J":      "red",
		"\x1b]0;title\aafter":            "after",
		"\x1b]52;c;Zm9v\x1b\\after":      "after",
		"\x1b]never ended":               "",
		"\x1b\x1b[0m[31m":                "[31m",
		"a\tb":                           "a       b",
		"固件\tb\tc":                       "固件    b       c",
		"\x1bPq#0\x1b\\after":            "after",
		"two\nlines\r\b\x00\x7f":         "two lines",
		"\u009b31m \x9b \u202egnp.exe\n": "31m ? gnp.exe ",
	} {
		check.Equal(t, strconv.Quote(line), Clean(line), want)
	}
}

func FuzzClean(f *testing.F) {
	f.Add("\x1b[31m\ta\x1b]0;b\a\xff")
	f.Fuzz(func(t *testing.T, line string) {
		if clean := Clean(line); !utf8.ValidString(clean) || strings.ContainsFunc(clean, unicode.IsControl) || Clean(clean) != clean {
			t.Errorf("got %q", clean)
		}
	})
}
