package text

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Clean makes one line of foreign text safe to print: no escape sequences, controls or direction overrides.
func Clean(line string) string {
	if !strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
		return line
	}
	return expandTabs(strings.Map(printable, ansi.Strip(strings.ToValidUTF8(line, "?"))))
}

// printable is for strings.Map, which drops a character for -1.
func printable(r rune) rune {
	switch {
	case r == '\n':
		return ' '
	case r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)):
		return -1
	}
	return r
}

func expandTabs(line string) string {
	const tabStop = 8
	columns := strings.Split(line, "\t")
	for i, column := range columns[:len(columns)-1] {
		columns[i] += strings.Repeat(" ", tabStop-ansi.StringWidth(column)%tabStop)
	}
	return strings.Join(columns, "")
}

// CleanLines is Clean for text that keeps its line breaks.
func CleanLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	return strings.Join(lines, "\n")
}
